"""Words a failed download so that it can stand in a site's status."""

from OpenSSL.SSL import Error as TlsError
from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.exceptions import IgnoreRequest
from service_identity import CertificateError, VerificationError
from twisted.internet.error import ConnectError
from twisted.web.client import RequestTransmissionFailed

from sentinel.errors import SiteTrouble
from sentinel.job.meta import WANTS_FILE
from sentinel.job.responses import FetchError
from sentinel.middlewares.base import Middleware, request_host

MESSAGES: dict[type[Exception], str] = {
    exceptions.CannotResolveHostError: "The name of {peer} was not found",
    exceptions.DownloadConnectionRefusedError: "The connection to {peer} was refused",
    exceptions.DownloadTimeoutError: "No whole answer from {peer} within {timeout:g} s",
    exceptions.ResponseDataLossError: "The answer from {peer} broke off",
    exceptions.DecompressionError: "The answer from {peer} could not be decompressed",
    exceptions.DownloadFailedError: "The connection to {peer} ended without a valid answer",
    RequestTransmissionFailed: "The connection to {peer} ended without a valid answer",
    TunnelError: "The proxy refused to connect to {host}; check its address and password",
    ConnectError: "No connection could be made to {peer}",
}


class FailureMiddleware(Middleware):
    """Runs after the retries. What may work another time is a FetchError."""

    def process_exception(self, request: Request, exception: Exception) -> None:
        host, settings = request_host(request), self.crawler.settings
        if isinstance(exception, IgnoreRequest | exceptions.DownloadCancelledError):
            if _is_too_large(exception) and self.crawler.engine.running:
                limit = request.meta.get("download_maxsize", settings.getint("DOWNLOAD_MAXSIZE"))
                thing = "file" if request.meta.get(WANTS_FILE) else "page"
                raise IgnoreRequest(f"The {thing} is larger than {limit / 2**20:.3g} MB")
        elif fault := _tls_fault(exception):
            raise SiteTrouble("outage", f"No secure connection to {host}: {fault}") from exception
        for kind, message in MESSAGES.items():
            if isinstance(exception, kind):
                peer = f"the proxy for {host}" if request.meta.get("proxy") else host
                timeout = request.meta.get("download_timeout", 0)
                text = message.format(host=host, peer=peer, timeout=timeout)
                raise FetchError(text) from exception


def _is_too_large(exception: Exception) -> bool:
    # Scrapy cancels a download that outgrows the limit, and ignores one that inflates past it.
    return not isinstance(exception, IgnoreRequest) or "DOWNLOAD_MAXSIZE" in str(exception)


def _tls_fault(exception: Exception) -> str | None:
    for failure in getattr(exception.__cause__ or exception, "reasons", ()):
        if failure.check(VerificationError, CertificateError):
            return "its certificate is for another name"
        if failure.check(TlsError) and "certificate" in str(failure.value):
            return "its certificate has expired or is not trusted"
    return None
