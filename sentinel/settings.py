"""Scrapy settings. SENTINEL_STORE, here or in the environment, names the store."""

from sentinel import __version__
from sentinel.network_settings import *

BOT_NAME = "sentinel"
SPIDER_MODULES = ["sentinel.spiders"]
USER_AGENT = f"Sentinel/{__version__} (forum and site monitor)"
LOG_LEVEL = "INFO"

# Both would open a local port that executes code.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

EXTENSIONS = {"sentinel.job.Job": 0}
