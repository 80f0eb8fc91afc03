"""Playtest: the modal operator that turns keys and the mouse into a live run."""

from contextlib import ExitStack
from itertools import compress

import numpy as np
from bpy.types import Event

from ...core.work import Work, part
from ..actors import cutaway
from ..actors.bakes import NO_PLAYER, summary
from ..actors.bullets import bullets_put_away
from ..animation.channels import require_keyable
from ..context import Context, current_context
from ..live.scheduler import redraw
from ..reading.cast import read_to_play
from ..reading.fittings import fittings_of
from ..reading.roles import acts
from ..reading.scenario import cast_of
from ..scene.roles import the_player
from ..scene.settings import settings
from ..ui.viewport_jobs import ViewportJob, navigates
from ..viewport.borrowing import overridden
from ..viewport.overlays import running_tool
from . import hud
from .challenge import read_challenge
from .keyboard import Keyboard
from .preferences import controls
from .preview_poses import preview_poses
from .session import Session
from .views import VIEWS, FreeView, nothing_selected


class ENCOUNTER_OT_playtest(ViewportJob):
    """Walk the player with the keyboard while the actors react. Enter keeps the run"""

    bl_idname = "encounter.playtest"
    bl_label = "Playtest"
    without_viewport = "Playtest needs a 3D viewport and keys: from a script, use Simulate"

    session: Session | None = None  # while the keys are the player's
    _has_tried_to_jump = False

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return NO_PLAYER if the_player(context.scene) is None else None

    def work(self, context: Context) -> Work[str]:
        scene, player = context.scene, the_player(context.scene)
        assert player is not None
        require_keyable(player)
        self.depend_on([player, *cast_of(scene), *fittings_of(scene)])
        cast = yield from part(read_to_play(context), 0.0, 0.5)
        challenge = yield from part(read_challenge(context, player), 0.5, 0.7)
        session = Session(context, cast, player, challenge)
        yield from part(session.run.encounter.prepare(), 0.7, 1.0)

        self._controls, self._view_name = controls(context), settings(scene).playtest_view
        self._keyboard = Keyboard(self._controls.keys)
        self._view: FreeView | None = None
        posed = [*filter(acts, cast_of(scene)), *fittings_of(scene)]
        with (
            nothing_selected(context),
            bullets_put_away(scene),
            preview_poses(scene, player, posed) as self._poses,
            overridden(self.area.spaces.active.overlay, show_overlays=True),
            overridden(cutaway.state, is_playing=True),
            ExitStack() as self._viewing,
        ):
            try:
                self.session, self.is_steered = session, True
                session.show(self._poses)
                while self.is_steered:
                    yield 1.0
            finally:
                self.session = running_tool.drawing = None
                running_tool.switched_off = frozenset()
                redraw()

        encounter = session.run.encounter
        ending = yield from session.keep(context)
        for note in encounter.notes:
            self.warn(note)
        told = ["Kept the run", ending, summary(encounter.tally)]
        told.append(challenge.comparison(encounter.progress) if challenge else None)
        return ". ".join(filter(None, told))

    def steer(self, context: Context, event: Event) -> bool:
        session, keyboard, kind = self.session, self._keyboard, event.type
        assert session is not None
        view = self._view or self._enter_view(session)
        # Up to now with the keys as they were, so that a tap between two redraws counts too.
        holds = keyboard.holds
        axes = [holds("right") - holds("left"), holds("forward") - holds("back")]
        session.catch_up(np.array(axes) @ view.directions, *map(holds, ("crouch", "jump", "use")))

        if kind == "TIMER":
            session.show(self._poses)
            cutaway.catch_up()
            view.follow(context)
            encounter = session.run.encounter
            if session.challenge:
                session.challenge.think(encounter.progress)
            off = compress(encounter.actors, encounter.switched_off)
            running_tool.switched_off = frozenset(actor.name for actor in off)
            running_tool.drawing = hud.playing(
                session, self._controls, view, self._has_tried_to_jump
            )
            redraw()
            return False
        if kind == "MOUSEMOVE":
            view.point_at(event)
        elif kind == "WINDOW_DEACTIVATE":
            keyboard.release_all()
        elif event.value == "RELEASE":
            keyboard.release(kind)
        elif event.value == "PRESS" and not self._is_for_the_view(context, event, view):
            for action in keyboard.press(kind, event.unicode, is_repeat=event.is_repeat):
                self._begin(action, session, view)
            return False
        return view.is_free

    def _is_for_the_view(self, context: Context, event: Event, view: FreeView) -> bool:
        if not (view.is_free and navigates(context, event)):
            return False
        if event.type.endswith("MOUSE") and not event.type.startswith("WHEEL"):
            self._keyboard.release_all()  # a drag would swallow their release
            return True
        return not self._keyboard.actions_of(event.type)

    def _begin(self, action: str, session: Session, view: FreeView) -> None:
        if action == "jump":
            session.jump()
            self._has_tried_to_jump = True
        elif action == "use":
            session.use()
        elif action == "throw":
            session.throw(view.aim)
        elif action == "keep":
            self.is_steered = False
        elif action == "restart":
            session.restart()
            view.restart()
        elif action == "view":
            names = list(VIEWS)
            self._view_name = names[(names.index(self._view_name) + 1) % len(names)]
            self._enter_view(session)

    def _enter_view(self, session: Session) -> FreeView:
        # The context that an event brings is only good for that event.
        context = current_context()
        self._viewing.close()
        context.window.cursor_modal_restore()
        view = self._view = VIEWS[self._view_name](self.area, self.region, session)
        self._viewing.enter_context(view.shown(context, self._controls))
        context.workspace.status_text_set(hud.key_hints(self._controls, view))
        return view
