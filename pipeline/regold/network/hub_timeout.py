"""A bound on the Hugging Face Hub client's timeouts."""

lazy from huggingface_hub import constants

_MAX_TIMEOUT_SECONDS = 3600


def limit_hub_timeout() -> None:
    """Call before any Hub request. Users disable a timeout with a huge value, which overflows the socket's `select`."""
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _MAX_TIMEOUT_SECONDS)
