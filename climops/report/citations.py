"""The four papers, as the report cites them."""

from typing import NamedTuple


class Paper(NamedTuple):
    """`name` is what its models call it, and `command` is what `climops reproduce` takes."""

    name: str
    citation: str
    command: str


PAPERS = (
    Paper(
        "warning paper",
        "Jie Yang and Zijun Li (2024). Construction of a Climate Early Warning System: Predicting Future Temperatures "
        "and Climate Security Using BiLSTM. Frontiers in Computing and Intelligent Systems 7(2).",
        "warning",
    ),
    Paper(
        "tournament paper",
        "Debdarsan Niyogi and J. Srinivasan. Accurate Prediction of Global Mean Temperature through Data "
        "Transformation Techniques. Preprint.",
        "tournament",
    ),
    Paper(
        "city paper",
        "Forecasting Worldwide Temperature from Amazon Rainforest Deforestation Using a Long-Short Term Memory Model.",
        "cities",
    ),
    Paper(
        "grid paper", "Predicting climate change using an autoregressive long short-term memory model (2024).", "grid"
    ),
)
