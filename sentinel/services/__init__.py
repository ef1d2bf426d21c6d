"""Use cases shared by the spiders, pipelines, commands and console."""
