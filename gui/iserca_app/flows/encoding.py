"""Offers a pretrained encoder, runs it while the user works, and switches to its vectors."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit

from iserca.edits import AddGroup, Role
from iserca.features.defaults import Offer, agree
from iserca.features.encoders import countdown
from iserca.session import encoder_switch
from iserca_app.jobs import encoding
from iserca_app.jobs.messages import Basis
from iserca_app.jobs.serve import ProgressReport
from iserca_app.services import Services
from iserca_app.worker import Job

TOPIC = "encoder"
_RETRY_MS = 300  # while the user is in the middle of something


class Encoding(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.parent)
        self._services, self._session = services, services.session
        self._offer: Offer | None = None  # the one that is being carried out
        self._roles: dict[str, Role] = {}
        self._report: Callable[[int, int], None] = lambda done, total: None
        services.slow.background_canceled.connect(self._stop)

    def start(self) -> None:
        """A new project takes an encoder that the user has agreed to. Others are offered it."""
        session = self._session
        if session.dataset.sources and not session.scratch:
            self._look(is_new=not session.edits and not session.project.named)
            session.on_rebuild.connect(self._follow_roles)

    def _follow_roles(self) -> None:
        if self._session.setup.roles != self._roles:
            is_wanted = self._offer is not None
            self._stop()
            self._services.notices.dismiss(TOPIC)
            self._look(is_new=is_wanted)

    def _look(self, is_new: bool) -> None:
        setup, self._roles = self._session.setup, self._session.setup.roles
        if any(
            r in (Role.TEXT, Role.PICTURE) and c not in setup.encoders
            for c, r in setup.roles.items()
        ):
            call = partial(encoding.find_offers, self._services.learning.basis)
            self._services.slow.run_in_background(TOPIC, Job(call, partial(self._show, is_new)))

    def _show(self, is_new: bool, offers: list[Offer]) -> None:
        chosen = partial(encoder_switch.has_chosen_encoders, self._session)
        for offer in [offer for offer in offers if not chosen(offer)][:1]:
            if offer.is_agreed and is_new:
                self._begin(offer)
            else:
                yes = "Use it" if offer.is_agreed else "Download and use"
                self._services.notices.tell(
                    TOPIC, offer.sentence, {yes: partial(self._accept, offer)}
                )

    def _accept(self, offer: Offer) -> None:
        call, fail = partial(agree, str(offer.model)), partial(self._fail, offer)
        self._services.slow.run("Downloading", Job(call, lambda _: self._begin(offer), fail))

    def _begin(self, offer: Offer) -> None:
        def show(doing: str, fraction: float | None) -> None:
            self._services.slow.progressed.emit(
                ProgressReport(f"{doing}. You can go on working.", fraction)
            )

        self._offer, self._report = offer, countdown(f"Encoding {offer.role}s", show)
        self._encode()

    def _wanted(self, offer: Offer) -> tuple[Basis, list[str]]:
        basis = replace(self._services.learning.basis, setup=offer.taken(self._session.setup))
        return basis, encoder_switch.listed_names(self._session)

    def _encode(self) -> None:
        if offer := self._offer:
            wanted = self._wanted(offer)
            job = Job(
                partial(encoding.encode_some, *wanted),
                partial(self._go_on, offer, wanted),
                lambda e: self._fail(offer, e) if wanted == self._wanted(offer) else self._encode(),
                on_progress=self._show_progress,
            )
            self._services.slow.run_in_background(TOPIC, job)

    def _show_progress(self, progress: ProgressReport) -> None:
        n_rows = self._session.dataset.n_rows
        self._report(round((progress.fraction or 0) * n_rows), n_rows)

    def _go_on(self, offer: Offer, wanted: object, named: list[AddGroup] | None) -> None:
        if offer is not self._offer:
            return
        if named is None or wanted != self._wanted(offer):
            self._encode()
        elif self._is_in_the_middle():
            if not self._services.slow.busy:
                waiting = "Encoded. The map changes once you finish with these rows."
                self._services.slow.progressed.emit(ProgressReport(waiting, 1))
            QTimer.singleShot(_RETRY_MS, self, partial(self._go_on, offer, wanted, named))
        else:
            self._stop()
            if not encoder_switch.has_chosen_encoders(self._session, offer):
                encoder_switch.switch(self._session, offer, {str(e.name): e.like for e in named})
                by = "their meaning" if offer.role == Role.TEXT else "what they show"
                if not (notices := self._services.notices).texts:  # it must not hide an offer
                    notices.tell(TOPIC, f"The {offer.role}s are now compared by {by}.")
                self._look(is_new=True)  # a table may have both texts and pictures

    def _is_in_the_middle(self) -> bool:
        """The switch puts other rows on show, and a decision must not land on those."""
        box = QApplication.focusWidget()
        return bool(
            self._session.has_draft
            or len(self._session.selection)
            or (isinstance(box, QLineEdit) and box.text())
            or QApplication.mouseButtons() != Qt.MouseButton.NoButton
            or QApplication.activeModalWidget()
            or QApplication.activePopupWidget()
        )

    def _stop(self) -> None:
        if self._offer:
            self._offer = None
            self._services.slow.drop(TOPIC)
            if not self._services.slow.busy:
                self._services.slow.progressed.emit(None)

    def _fail(self, offer: Offer, error: Exception) -> None:
        self._stop()
        choices = {"Try again": partial(self._accept, offer)}
        self._services.notices.tell(TOPIC, str(error), choices, problem=True)
