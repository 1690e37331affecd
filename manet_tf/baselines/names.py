"""The baselines' names and labels, importable without their libraries."""

BASELINES = {
    label.lower(): label
    for label in ("TF-IDF", "TextRank", "SingleRank", "ExpandRank", "KEA", "Maui")
}
GRAPH_BASELINES = ("textrank", "singlerank", "expandrank")
SUPERVISED_BASELINES = ("kea", "maui")
