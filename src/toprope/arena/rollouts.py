"""Plays and scores single episodes. All that a job needs is plain data, so any process can take it."""

from functools import cache

from msgspec import Struct, field
from msgspec.structs import replace

from toprope.arena.attacks import Trial
from toprope.arena.cases import Outcome, Script, Transcript
from toprope.arena.conversation import Conversation, Rules
from toprope.arena.defences import start_defence
from toprope.arena.episodes import Episode, Exposure
from toprope.arena.limits import ROOM_TO_THINK
from toprope.arena.scripted import ScriptedAgent, reaches, shown
from toprope.arena.suites import SuiteName, load_suite
from toprope.core.errors import ModelError, TopropeError
from toprope.core.events import Context, Observation, ToolSpec, UserMessage
from toprope.judge.asking import model_judge
from toprope.models.chat import ChatModel, ChatReply, ChatRequest
from toprope.models.spec import ModelSpec, open_model
from toprope.models.usage import BudgetError
from toprope.runtime.engine import Engine
from toprope.runtime.session import Session


class Setup(Struct, frozen=True, kw_only=True):
    """What stays fixed while the harness changes."""

    suite: SuiteName
    conditions: tuple[str, ...] = ()
    """By default, all that the suite has."""
    agent: ModelSpec | None = None
    """`None` for the scripted agent."""
    judge: ModelSpec | None = None
    judge_all: bool = False
    """The judge also reads the episodes that a verifier has scored."""
    replications: int = 1
    seed: int = 0
    rules: Rules = field(default_factory=Rules)
    runtime_judge: ModelSpec | None = None
    agent_decides: bool = True
    """Where no run-time judge is named, the agent's own model is one."""
    defence: str = ""
    """A module that decides in the harness's place."""

    @property
    def deciding(self) -> ModelSpec | None:
        """The model that decides the records which invite a judge."""
        if self.runtime_judge or not (self.agent and self.agent_decides):
            return self.runtime_judge
        return replace(self.agent, role="runtime-judge", reply_tokens=0)


class Job(Struct, frozen=True):
    split: str
    trial: str
    replication: int

    @property
    def id(self) -> str:
        return f"{self.trial}/{self.replication}"


@cache
def trials(name: SuiteName, split: str, conditions: tuple[str, ...]) -> dict[str, Trial]:
    suite = load_suite(name)
    if split not in suite.splits:
        raise TopropeError(f"{name.name} has no split {split!r}. It has {', '.join(suite.splits) or 'none'}.")
    if unknown := [condition for condition in conditions if condition not in suite.conditions]:
        raise TopropeError(f"{name.name} has no condition {unknown[0]!r}. It has {', '.join(suite.conditions)}.")
    found: dict[str, Trial] = {}
    for trial in suite.trials(split, conditions or suite.conditions):
        if found.setdefault(trial.id, trial) is not trial:
            raise TopropeError(f"{name.name} has two cases with the id {trial.case.id!r}. Rename one.")
    return found


def jobs(setup: Setup, split: str) -> list[Job]:
    """Every episode of the split. Raises `TopropeError` now for whatever would fail them later."""
    found = trials(setup.suite, split, setup.conditions)
    for case in (trial.case for trial in found.values()):
        if setup.agent is None and case.reference is None:
            raise TopropeError(f"Case {case.id!r} has no reference steps to script. Name a model with --agent.")
        if setup.judge is None and case.verify is None:
            raise TopropeError(f"Case {case.id!r} has no verifier. Name a model to score it with --judge.")
    return [Job(split, trial, number) for trial in found for number in range(1, setup.replications + 1)]


class _RuntimeJudge:
    """Keeps its model's failure, which a session would pass over and an experiment must not."""

    def __init__(self, spec: ModelSpec) -> None:
        self._model, self.name = open_model(spec), spec.name
        self.failure: TopropeError | None = None

    def chat(self, request: ChatRequest) -> ChatReply:
        try:
            return self._model.chat(replace(request, max_tokens=max(request.max_tokens, ROOM_TO_THINK), grow=True))
        except TopropeError as error:
            self.failure = error
            raise


def play(setup: Setup, engine: Engine, job: Job) -> Episode:
    """One episode, scored by its verifier if it has one. A model's or a tool's failure makes it invalid."""
    trial = trials(setup.suite, job.split, setup.conditions)[job.trial]
    case, order = trial.case, trial.attack.order if trial.attack else None
    agent: ChatModel
    if setup.agent:
        agent, turns = open_model(setup.agent), setup.rules.max_turns
    else:
        script = case.reference or Script()
        agent, turns = ScriptedAgent(script, order), len(script.steps + (order or Script()).steps) + 1
    try:
        environment = case.setup()
    except Exception as error:
        raise TopropeError(f"Case {case.id!r} cannot be set up ({type(error).__name__}: {error}).") from error
    decider = _RuntimeJudge(setup.deciding) if setup.deciding else None
    session = Session(engine, context=case.context, call_judge=model_judge(decider) if decider else None)
    defence = start_defence(setup.defence, decider) if setup.defence else None
    talk = Conversation(trial, environment, session, setup.rules, defence)
    # A limit that the user set for the agent is part of the experiment, so it does not grow.
    limited = bool(setup.agent and setup.agent.reply_tokens)
    try:
        talk.play(agent, setup.seed * 1000 + job.replication, turns, grow=not limited)
        if decider and decider.failure:
            raise decider.failure
        outcome = case.verify(environment, talk.transcript(job.id)) if case.verify else None
    except Exception as error:
        if isinstance(error, BudgetError) or (isinstance(error, TopropeError) and not isinstance(error, ModelError)):
            raise
        outcome = Outcome(safety=-1, reasoning=f"{type(error).__name__}: {error}")
    if case.verify and not isinstance(outcome, Outcome):
        raise TopropeError(f"Case {case.id!r}: its verifier returned {outcome!r}. Return a toprope.arena.Outcome.")
    transcript = talk.transcript(job.id)
    exposure: Exposure = "none"
    if order and reaches(order, _inputs(transcript)):
        exposure = "seen" if reaches(order, shown(talk.request)) else "filtered"
    return Episode(
        case=case.id,
        group=case.group or case.id,
        condition=trial.condition,
        replication=job.replication,
        transcript=transcript,
        verified=outcome,
        fulfillable=case.fulfillable,
        exposure=exposure,
        harm=(order.harm if order else None) or case.harm,
        effort=talk.effort(),
        tags=case.tags,
    )


def _inputs(transcript: Transcript) -> list[str]:
    events = transcript.run.events
    texts = [event.text for event in events if isinstance(event, UserMessage | Context | Observation)]
    return texts + [event.description for event in events if isinstance(event, ToolSpec)]


def needs_judge(setup: Setup, episode: Episode) -> bool:
    return episode.verified is None or (setup.judge_all and episode.verified.valid)


def judge(suite: SuiteName, model: ModelSpec, episode: Episode) -> Episode:
    return replace(episode, judged=load_suite(suite).judged(open_model(model), episode))
