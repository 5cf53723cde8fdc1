"""The few turns of phrase that findings share."""

from evalspec.plan import ModelPlan, setting_text
from evalspec.vocabulary import METRICS


def candidate_text(model: ModelPlan, candidate: int) -> str:
    """The model with its swept parameters, as a spec would write them."""
    params = model.params(candidate)
    return " ".join([model.name, *(f"{n} {setting_text(params[n])}" for n in model.swept)])


def score_text(metric: str, score: float) -> str:
    if metric in METRICS and METRICS[metric].is_share and METRICS[metric].needs == "class":
        return f"{score:.1%}"
    return f"{score:,.0f}" if 1000 <= abs(score) < 1e9 else f"{score + 0.0:.3g}"
