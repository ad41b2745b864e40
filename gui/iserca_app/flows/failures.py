"""What is offered when a job fails for want of a model, or of a way to read a file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from iserca.errors import AmbiguousError
from iserca.features.defaults import agree
from iserca.features.pretrained.models import NotDownloadedError
from iserca.io.options import ReadOptions
from iserca_app.panels.notices import Notices
from iserca_app.services import Services
from iserca_app.worker import Job

ReadAgain = Callable[[ReadOptions], None]
_CHOICE_WORDS = {
    "labels": "Known labels",
    "truth": "The truth, to score against",
    "ignore": "Nothing",
    "point": "Decimal point",
    "comma": "Decimal comma",
}


def download_or_warn(
    services: Services, topic: str, retry: Callable[[], None], error: Exception
) -> None:
    """If all that the job lacks is a model, offer to download that and try again."""
    if not isinstance(error, NotDownloadedError):
        services.notices.warn(topic, error)
        return
    job = Job(partial(agree, error.model), lambda _: retry(), partial(services.notices.warn, topic))
    choices = {"Download": partial(services.slow.run, "Downloading", job)}
    services.notices.tell(topic, error.need, choices)


def offer_readings(
    notices: Notices, topic: str, options: ReadOptions, retry: ReadAgain, error: AmbiguousError
) -> None:
    """A button for each way to read the file."""
    choices = {}
    for choice in error.choices:
        settled: dict[str, Any] = {error.option: choice}
        choices[_CHOICE_WORDS[choice]] = partial(retry, replace(options, **settled))
    notices.tell(topic, error.question, choices, problem=str(error))


def ask_or_warn(
    services: Services, topic: str, options: ReadOptions, retry: ReadAgain, error: Exception
) -> None:
    """For a job that reads new rows and encodes them, and so can lack either."""
    if isinstance(error, AmbiguousError):
        offer_readings(services.notices, topic, options, retry, error)
    else:
        download_or_warn(services, topic, partial(retry, options), error)
