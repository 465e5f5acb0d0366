import os
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from exporting import built, ladder
from trees import FEATURES, random_model

from dtree_cli.errors import DataError
from dtree_cli.export.diagrams import to_dot, to_mermaid
from dtree_cli.model.schema import Feature
from dtree_cli.model.tree import LEAF, Kind, Split
from dtree_cli.text import printable

ODD = ['"in" |x|', "R&D's &amp; #35;", "\\N\\l\\", "<b></script>", "$$x$$ fa:fa-car", "`*a* _b_`", "a\n\x1b", "红 end"]
ODD += ["%%{init: {}}%%", "[x](y) --> z", "1. one", "- two"]
ODD_MODEL = built(
    [Feature(ODD[0], "categorical", tuple(ODD))],
    [Split(Kind.MULTIWAY, 0, n_children=len(ODD)), *[LEAF] * len(ODD)],
    np.eye(len(ODD)),
    classes=ODD,
    target=ODD[2],
)
MODELS = [
    ODD_MODEL,
    built(FEATURES, [LEAF], [[2, 1]]),
    random_model(0, spread=True),
    random_model(1, oblique=True, regression=True, n_splits=30),
    ladder(np.arange(250)),
]
RENDER_MERMAID = """
import { readFileSync } from "node:fs";
import mermaid from "mermaid";
console.log((await mermaid.render("tree", readFileSync(0, "utf8"))).svg);
"""


def drawn_by_graphviz(model):
    svg = subprocess.run(["dot", "-Tsvg"], input=to_dot(model).encode(), capture_output=True, check=True)
    assert not svg.stderr
    groups = ElementTree.fromstring(svg.stdout).findall(".//{*}g/{*}g")
    texts = {g.find("{*}title").text: "\n".join(text.text.strip() for text in g.findall("{*}text")) for g in groups}
    return {
        "nodes": {name: text for name, text in texts.items() if "->" not in name},
        "edges": [[*name.split("->"), text] for name, text in texts.items() if "->" in name],
    }


def drawn_by_mermaid(model):
    svg = subprocess.check_output(
        ["node", "--input-type=module", "--eval", RENDER_MERMAID],
        input=to_mermaid(model).encode(),
        cwd=os.environ["DTREE_MERMAID_DIR"],
    )
    drawn = {"nodes": {}, "edges": []}
    for group in ElementTree.fromstring(svg.decode().replace("\u2060", "")).findall(".//{*}g[@data-id]"):
        kind, text = group.get("class").split()[0], "\n".join(filter(str.strip, group.itertext()))
        if kind == "node":
            drawn["nodes"][group.get("data-id")] = text
        elif kind == "edgeLabel":
            drawn["edges"].append([*group.get("data-id").split("_")[1:3], text])
    return drawn


@pytest.mark.service
@pytest.mark.parametrize("draw", [drawn_by_graphviz, drawn_by_mermaid])
def test_the_program_draws_the_same_tree_and_words(draw):
    diagrams = [draw(model) for model in MODELS]
    for model, diagram in zip(MODELS, diagrams, strict=True):
        assert len(diagram["nodes"]) == model.tree.n_nodes
        links = {(f"n{parent}", f"n{node}") for node, parent in enumerate(model.tree.parent) if node}
        assert {(start, end) for start, end, _ in diagram["edges"]} == links
    words = {end: text for _, end, text in diagrams[0]["edges"]}
    for node, text in enumerate(ODD, 1):
        assert words[f"n{node}"] == printable(text)
        assert diagrams[0]["nodes"][f"n{node}"] == f"{printable(text)}\n1 of 1 row"


@pytest.mark.service
def test_graphviz_reads_deep_trees_and_long_lists():
    assert len(drawn_by_graphviz(ladder(np.arange(2400), deep=True))["nodes"]) == 4801
    feature = Feature("k", "categorical", tuple(f"category number {code}" for code in range(3000)))
    model = built([feature], [Split(Kind.SUBSET, 0, missing=0, items=tuple(range(1500))), LEAF, LEAF], np.eye(2))
    assert drawn_by_graphviz(model)["edges"][0][2].count("category") == 1500


def test_edges_list_only_categories_that_can_get_there():
    splits = [
        Split(Kind.SUBSET, 0, missing=0, items=(0,)),
        LEAF,
        Split(Kind.SUBSET, 0, missing=1, items=(1,)),
        LEAF,
        LEAF,
    ]
    dot = to_dot(built([FEATURES[2]], splits, [[3, 1], [0, 2], [2, 0]]))
    assert 'n0 -> n1 [label=" red or missing "]' in dot
    assert 'n2 -> n4 [label=" in {blue, grey} "]' in dot
    assert 'n1 [label="a\\n3 of 4 rows"' in dot


def test_mermaid_labels_hold_no_markup():
    text = to_mermaid(ODD_MODEL)
    assert not [mark for mark in ("<b>", "$$", "fa:", "`", "*", "%%", "\x1b", "1. ", '"- ') if mark in text]


def test_mermaid_names_its_limits():
    with pytest.raises(DataError, match="500 edges"):
        to_mermaid(ladder(np.arange(251)))
    with pytest.raises(DataError, match="50,000 characters"):
        to_mermaid(ladder(np.arange(200), feature=Feature("x" * 300, "numeric")))
