from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from trees import expected_values, random_features, random_model

from dtree_cli.analysis.regions import find_regions
from dtree_cli.api.plotting import impurity_curves, tree_outline
from dtree_cli.render.plots import canvas
from dtree_cli.render.plots.regions import draw_regions
from dtree_cli.render.plots.tree import draw_tree
from dtree_cli.table.dataset import Dataset

CHINESE = "颜色,y / 红,甜 / 绿,酸"


@pytest.fixture
def texts(dtree):
    """The texts of a picture."""

    def draw(*arguments):
        result = dtree("plot", *arguments, "-o", "out.svg")
        assert result.status == 0, result.err
        return [element.text for element in ElementTree.parse("out.svg").findall(".//{*}text")]

    return draw


@pytest.fixture
def train(dtree):
    def run(data, *options):
        assert dtree("train", data, *options, "-o", "m.dtree.json").status == 0
        return "m.dtree.json"

    return run


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_equal_runs_give_equal_files(dtree, train, write_csv, suffix, start):
    model = train(write_csv("x,y / 1,a / 2,b"))
    for name in "ab":
        dtree("plot", "tree", model, "-o", f"{name}.{suffix}")
    first = Path(f"a.{suffix}").read_bytes()
    assert first.startswith(start) and b"date>" not in first and b"CreationDate" not in first
    assert first == Path(f"b.{suffix}").read_bytes()


def test_the_textbook_tree_and_its_gains(dtree, texts, train, samples):
    model = train(samples / "playtennis.csv")
    assert {"Outlook", "Sunny", "Humidity", "Yes", "4 rows · 100%"} <= set(texts("tree", model))
    assert "+2 leaves not drawn" in texts("tree", model, "--depth", 1)
    assert "Where Outlook = Sunny" in texts("tree", model, "--node", 1)
    assert {"0.2467", "Day (id)"} <= set(texts("gains", samples / "playtennis.csv"))
    assert dtree("plot", "tree", model).out == "Saved m.tree.png\n"


def test_pruning_and_entropy_curves(texts, train, samples):
    held_out = "Held-out rows, ± one standard error"
    assert held_out in texts("pruning", train(samples / "diabetes.csv", "-a", "cart", "--cv", 3))
    unpruned = train(samples / "iris.csv", "-a", "cart", "--prune", "none")
    assert held_out not in texts("pruning", unpruned)
    assert held_out in texts("pruning", unpruned, samples / "iris.csv")
    assert "Entropy is in nats." in texts("entropy", "--unit", "nats")
    assert [curve[200] for curve in impurity_curves()] == pytest.approx([0.5, 1, 0.5, 0.5])


def test_regions_say_what_became_of_the_other_features(texts, train, samples):
    data = samples / "playtennis.csv"
    drawn = texts("regions", train(data), data, "-x", "Outlook", "-y", "Temperature", "--set", "Wind=Weak")
    assert "Held at Wind = Weak." in drawn
    assert any(text.startswith("Averaged over Humidity,") for text in drawn)


def test_regions_of_a_lone_feature_have_the_target_upwards(texts, train, write_csv):
    data = write_csv("day,sales / 2024-01-01,1.5 / 2024-02-01,2.5 / 2024-06-01,7.5")
    assert {"day", "sales", "Mar"} <= set(texts("regions", train(data), data))


@pytest.mark.parametrize(("seed", "x", "y"), [(0, 0, 1), (1, 4, 2), (2, 3, 0), (3, 1, 4)])
def test_each_region_has_the_trees_answer(seed, x, y):
    model = random_model(seed, regression=seed % 2 == 1, oblique=seed == 0, spread=seed == 2)
    rng = np.random.default_rng(seed)
    features = random_features(rng, 50, gaps=0, unseen=0)
    fixed = dict(enumerate(features[:, 0].tolist()))
    regions = find_regions(model, Dataset(model.schema, features, rng.integers(3, size=50) * 1.0), x, y, fixed)
    for row, column in rng.integers(regions.answers.shape, size=(30, 2)):
        values = expected_values(model.tree, fixed | {x: regions.x.values[column], y: regions.y.values[row]})
        assert regions.answers[row, column] == pytest.approx(values[0] if model.tree.regression else values.argmax())
    figure = Figure()
    draw_regions(figure, model, regions)
    assert figure.axes[0].get_xlabel() == model.schema.features[x].name


@pytest.mark.parametrize("options", [{"spread": True}, {"oblique": True, "regression": True}])
def test_nothing_in_a_tree_overlaps_or_is_cut_off(options):
    model, figure = random_model(1, n_splits=20, **options), Figure()
    draw_tree(figure, model, tree_outline(model))
    renderer, axes = FigureCanvasAgg(figure).get_renderer(), figure.axes[0]
    cards = [patch for patch in axes.patches if isinstance(patch, FancyBboxPatch)]
    assert len(cards) == model.tree.n_nodes
    for artists in (cards, axes.texts):
        boxes = [artist.get_window_extent(renderer).padded(-1) for artist in artists]
        assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
        assert all(figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for box in boxes)


def test_odd_names_stay_text(texts, train, write_csv):
    data = write_csv("$x$,\x1b[31m,y / </script>,1,_a / $\\frac$,1,R&D")
    model = train(data)
    assert {"$x$", "</script>", "$\\frac$", "R&D"} <= set(texts("tree", model))
    assert {"$x$", "\\x1b[31m", "</script>", "_a"} <= set(texts("regions", model, data))


def test_without_a_font_it_says_so(dtree, train, write_csv, monkeypatch):
    monkeypatch.setattr(canvas, "installed_families", list)
    model = train(write_csv(CHINESE))
    result = dtree("plot", "tree", model, "-o", "out.png")
    assert (result.status, Path("out.png").exists()) == (1, False)
    assert "fonts-noto-cjk" in result.err
    assert "relies on the viewer's fonts" in dtree("plot", "tree", model, "-o", "out.svg").err


@pytest.mark.service
def test_chinese_gets_real_glyphs(dtree, train, write_csv):
    result = dtree("plot", "tree", train(write_csv(CHINESE)), "-o", "out.pdf")
    assert (result.status, result.err) == (0, "")
    assert b"CJK" in Path("out.pdf").read_bytes() and b"LastResort" not in Path("out.pdf").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (("tree", "m.dtree.json", "-o", "out.jpg"), ".png, .svg or .pdf"),
        (("tree", "m.dtree.json", "--node", 9), "no node 9"),
        (("gains", "data.svg", "-o", "data.svg"), "is an input"),
        (("regions", "m.dtree.json", "data.svg", "-x", "p", "-y", "p"), "the same feature"),
        (("regions", "m.dtree.json", "data.svg", "--set", "p=1"), "is on an axis"),
        (("pruning", "m.dtree.json", "--na", "x"), "reading options"),
    ],
)
def test_refusals(dtree, train, write_csv, arguments, remedy):
    train(write_csv("p,q,y / 1,1,a / 2,2,b", "data.svg"))
    result = dtree("plot", *arguments)
    assert result.status == 2 and remedy in result.err
