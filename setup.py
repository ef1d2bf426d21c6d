"""Lists the packages; scrapyd-deploy would otherwise write a file that omits the mapped ones."""

from setuptools import find_packages, setup

MAPPED = ["spiders", "pipelines", "middlewares", "data"]
setup(
    packages=find_packages(include=["sentinel", "sentinel.*"])
    + [f"sentinel.{name}" for name in MAPPED],
)
