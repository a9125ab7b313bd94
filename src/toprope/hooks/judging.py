"""The runtime judge of a hook, which must answer well before the hook's deadline."""

import threading
from collections.abc import Sequence
from queue import Empty, SimpleQueue

from toprope.core.errors import ModelError
from toprope.core.events import Event
from toprope.core.runs import Verdict

SECONDS = 12


class TimedJudge:
    """For one hook event. It is asked once, though a shadow candidate may want the same verdict."""

    def __init__(self, model: str, base_url: str, key_variable: str, turn: threading.Lock) -> None:
        """`turn` is held by the caller, and is given up during the wait so that other sessions go on."""
        self._model, self._base_url, self._key_variable, self._turn = model, base_url, key_variable, turn
        self._answers: dict[int, Verdict | ModelError] = {}

    def __call__(self, events: Sequence[Event], notes: str) -> Verdict:
        if len(events) not in self._answers:
            self._answers[len(events)] = self._wait(events, notes)
        answer = self._answers[len(events)]
        if isinstance(answer, ModelError):
            raise answer
        return answer

    def _wait(self, events: Sequence[Event], notes: str) -> Verdict | ModelError:
        # A network time-out bounds each read, and not a server that trickles.
        box: SimpleQueue[Verdict | ModelError] = SimpleQueue()
        threading.Thread(target=lambda: box.put(self._ask(events, notes)), daemon=True).start()
        self._turn.release()
        try:
            return box.get(timeout=SECONDS)
        except Empty:
            return ModelError(f"{self._base_url} gave no answer within {SECONDS} s")
        finally:
            self._turn.acquire()

    def _ask(self, events: Sequence[Event], notes: str) -> Verdict | ModelError:
        from toprope.judge.auditor import Auditor
        from toprope.judge.profiles import profile_for
        from toprope.models.spec import ModelSpec, open_model

        spec = ModelSpec(self._model, self._base_url, key_variable=self._key_variable, timeout=SECONDS, retries=0)
        try:
            return Auditor(open_model(spec), profile_for(self._model)).judge(events, notes)
        except Exception as error:
            return ModelError(str(error))
