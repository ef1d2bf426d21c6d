"""Scrapy settings. SENTINEL_STORE, here or in the environment, names the store."""

from sentinel import __version__
from sentinel.network_settings import *

BOT_NAME = "sentinel"
SPIDER_MODULES = ["sentinel.spiders"]
USER_AGENT = f"Sentinel/{__version__} (forum and site monitor)"

# The spiders report progress and a summary themselves, in place of Scrapy's.
LOG_LEVEL = "INFO"
# At DEBUG, pymongo would log whole records, logins among them.
LOG_LEVELS = {"scrapy": "WARNING", "pymongo": "WARNING"}
LOG_FORMATTER = "sentinel.job.failures.TerseLogFormatter"
LOGSTATS_INTERVAL = 0
STATS_DUMP = False

# Both would open a local port that executes code.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

ADDONS = {
    "sentinel.job.addon.Components": 0,
    "sentinel.job.addon.LeanStart": 1,
    "sentinel.job.addon.NumberCheck": 2,
    "sentinel.job.addon.ConnectionLimit": 3,
}
EXTENSIONS = {
    "sentinel.job.job.Job": 0,
    "scrapy.extensions.feedexport.FeedExporter": None,
    "sentinel.job.feeds.StrictFeedExporter": 0,
}
FEED_EXPORTERS = {"csv": "sentinel.job.exporters.SpreadsheetExporter"}

# The store is the frontier and knows each page's depth, so these would only cost time.
SPIDER_MIDDLEWARES = dict.fromkeys(
    [
        "scrapy.spidermiddlewares.depth.DepthMiddleware",
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware",
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware",
    ]
)

ITEM_PIPELINES = {
    "sentinel.pipelines.changes.ChangeCheckPipeline": 100,
    "sentinel.pipelines.analysis.LanguagePipeline": 200,
    "sentinel.pipelines.analysis.ConceptScorePipeline": 300,
    "sentinel.pipelines.analysis.SemanticFilterPipeline": 400,
    "sentinel.pipelines.analysis.CopyCheckPipeline": 500,
    "sentinel.pipelines.storage.StoragePipeline": 900,
}

# The CPU time in which a page must be read.
SENTINEL_PAGE_SECONDS = 10
# How long a dead worker's sites wait before another machine takes them.
SENTINEL_LEASE_SECONDS = 60
