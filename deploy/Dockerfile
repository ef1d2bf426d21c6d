# Untested: this image has not been built.
FROM python:3.14-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium edict \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home sentinel
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src
USER sentinel
WORKDIR /home/sentinel
ENTRYPOINT ["sentinel"]
