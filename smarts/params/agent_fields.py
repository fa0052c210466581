"""The parameters of learning and of selecting actions, which all tasks share."""

from collections.abc import Mapping
from typing import Annotated, Any

from smarts._jit import Records
from smarts.agents.policies import POLICIES
from smarts.agents.registry import AGENTS, STATELESS_AGENTS
from smarts.agents.spec import AgentSpec
from smarts.agents.state import AgentSettings, Algorithm
from smarts.params.conditions import Condition, require_of_built_in
from smarts.params.fields import Choice, Count, Number
from smarts.params.limits import MILLION
from smarts.params.settings import Settings


def _create_rate_field(label: str, symbol: str, help: str) -> Number:
    return Number(label, help, 0, 1, symbol=symbol)


def _require_policy_using(setting: str) -> Condition:
    (choice,) = (name for name, policy in POLICIES.items() if policy.setting == setting)
    return require_of_built_in(f"choice is {choice}", lambda agent: agent.choice == choice)


IS_LEARNING = require_of_built_in("learning_rate is above 0", lambda agent: agent.learning_rate)

LearningRate = Annotated[
    float,
    _create_rate_field("Learning rate", "η", "How far each step moves a value towards its target."),
]
DiscountRate = Annotated[
    float,
    _create_rate_field("Discount rate", "γ", "How much the future counts, compared with now."),
]
ExploitationRate = Annotated[
    float,
    _create_rate_field(
        "Exploitation rate", "E", "How soon, with age, the best action is preferred."
    ),
    _require_policy_using("exploitation_rate"),
]
Epsilon = Annotated[
    float,
    _create_rate_field(
        "Exploration", "ε", "For a coin flip with fixed ε: the chance of a random action."
    ),
    _require_policy_using("epsilon"),
]
HalfAge = Annotated[
    float,
    Number(
        "Half age", "For a coin flip with falling ε: the age at which ε = ½.", 1, 10**12, symbol="H"
    ),
    _require_policy_using("half_age"),
]


def create_agent_field(agents: Mapping[str, AgentSpec]) -> Choice:
    titles = {name: spec.title for name, spec in agents.items()}
    return Choice("Update", "What the next state is taken to be worth.", titles)


UpdateName = Annotated[str, create_agent_field(STATELESS_AGENTS)]


def create_policy_field(leaving_out: str = "") -> Choice:
    titles = {name: policy.title for name, policy in POLICIES.items() if name != leaving_out}
    return Choice("Choosing", "How an action is picked, given Q.", titles)


Choosing = Annotated[str, create_policy_field()]
StepSize = Annotated[
    str,
    Choice(
        "Step size",
        "A constant η, or 1/N, which makes each value the mean of its targets.",
        {"constant": "Constant", "sample-average": "Sample average"},
    ),
]
InitialValue = Annotated[
    float, Number("Initial value", "What Q starts at; high is optimistic.", -MILLION, MILLION)
]
EpisodeLimit = Annotated[
    int, Count("Episode limit", "Steps until an episode is cut off.", 1, MILLION, unset_text="none")
]


def get_algorithm(params: Any) -> Algorithm:
    """`params` is a Settings instance, or its class for the defaults."""
    return Algorithm(list(AGENTS).index(params.update), list(POLICIES).index(params.choice))


def create_agent_settings(*all_params: Settings) -> Records:
    """Return an AgentSettings record for each of `all_params`, for compiled code to read."""
    records = AgentSettings.create_records(len(all_params))
    for record, params in zip(records, all_params, strict=True):
        values = params.as_dict()
        values["off_policy"] = AGENTS[values["update"]].off_policy
        values["is_custom"] = bool(getattr(params, "learner", None))
        values["averages_samples"] = values.get("step_size") == "sample-average"
        values |= get_algorithm(params)._asdict()
        for name in values.keys() & AgentSettings.get_columns().keys():
            record[name] = values[name]
    return records
