import json
import math
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from trees import FEATURES, random_features, random_model

from dtree_cli.model.file import load_model, save_model
from dtree_cli.model.routing import answer
from dtree_cli.model.schema import UNSEEN

UNPRUNED = ("-a", "cart", "--prune", "none", "--cv", 0)
ODD_NAMES = '</script><i>$x$,y / <b>1,"R&D\'s ""q""" / <!--\\,<em>\x1b[31m'


def report_of(dtree, data, *options, scored_on=()):
    assert dtree("train", data, *options, "-o", "m.dtree.json").status == 0
    outcome = dtree("report", "m.dtree.json", *scored_on)
    assert outcome.status == 0, outcome.err
    return Path("m.report.html").read_text(encoding="utf-8")


def matrix(page):
    return [float(count) for count in re.findall(r'heat\d">([\d.]+)<', page)]


def test_the_confusion_matrix_says_where_it_comes_from(dtree, samples, write_csv):
    data = write_csv("x,y / 1,a / 1,a / 1,b / 9,b")
    page = report_of(dtree, data, *UNPRUNED)
    assert "On the training rows" in page
    assert matrix(page) == [2, 0, 1, 1]
    page = report_of(dtree, data, *UNPRUNED, scored_on=[write_csv("x,y / 9,a / 1,c", "new.csv")])
    assert "On the table given" in page
    assert matrix(page) == [0, 1, 0, 0, 0, 0, 1, 0, 0]
    page = report_of(dtree, samples / "iris.csv")
    assert "On held-out rows" in page
    assert matrix(page) == np.ravel(load_model("m.dtree.json").estimate.confusion).tolist()


def test_regression_gets_its_errors(dtree, write_csv):
    data = write_csv("x,y / 1,0.5 / 1,2.5 / 9,10.5 / 9,12.5")
    assert "<dt>Root mean squared error</dt><dd>1</dd>" in report_of(dtree, data, *UNPRUNED)
    page = report_of(dtree, data, *UNPRUNED, scored_on=[write_csv("x,y / 1,4.5 / 9,10.5", "new.csv")])
    assert "<dt>Mean absolute error</dt><dd>2</dd>" in page


def test_the_page_holds_no_rows_and_no_markup_of_the_users(dtree, write_csv):
    data = write_csv("x,note,y / 1234.5,secret,a / 6789.5,secret,b")
    assert not re.search("secret|1234.5|6789.5", report_of(dtree, data, *UNPRUNED, scored_on=[data]))
    page = report_of(dtree, write_csv(ODD_NAMES), *UNPRUNED)
    assert page.count("</script>") == 2
    assert not re.search("<b>|<em>|<!--|\x1b|https?:", page)


def test_it_replaces_only_its_own_reports(dtree, samples):
    report_of(dtree, samples / "playtennis.csv")
    assert dtree("report", "m.dtree.json").status == 0
    assert dtree("report", "m.dtree.json", "-o", "m.dtree.json").status == 2
    assert dtree("report", "m.dtree.json", "--delimiter", ";").status == 2
    Path("m.report.html").write_text("mine")
    assert dtree("report", "m.dtree.json").status == 2
    assert Path("m.report.html").read_text() == "mine"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "Install Debian's chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open m.report.html. The test fails on any request beyond the file, and on any error in the console."""
    page, faults = browser.new_page(viewport={"width": 1300, "height": 900}, timezone_id="Asia/Shanghai"), []
    page.on("request", lambda request: request.url.endswith("/m.report.html") or faults.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))

    def open_report():
        page.goto(Path("m.report.html").resolve().as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


TYPE_ROWS = """rows => rows.map(cells => {
    for (const [id, value] of Object.entries(cells)) document.getElementById(id).value = value;
    document.getElementById("row").dispatchEvent(new Event("input"));
    const shown = document.getElementById("prediction");
    const lit = [...document.querySelectorAll(".node.lit")].map(card => Number(card.dataset.node));
    return [shown.textContent, shown.dataset.values, lit];
})"""


def typed(feature, value):
    if math.isnan(value):
        return ""
    return str(int(value)) if feature.type == "categorical" or value == UNSEEN else feature.show(value)


@pytest.mark.service
@pytest.mark.parametrize("kind", ["plain", "spread", "oblique", "regression", "spread regression", "spread costs"])
def test_the_form_agrees_with_predict(dtree, visit, kind):
    for seed in range(4):
        flags = {flag: flag in kind for flag in ("spread", "oblique", "regression")}
        model = random_model(seed, n_splits=20, **flags)
        costs = np.array([[0, 1, 1.2], [1.1, 0, 1], [1, 0.9, 0]]) if "costs" in kind else None
        model = replace(model, costs=costs, tree=replace(model.tree, shrinkage=25.0 * (seed % 2)))
        save_model(model, "m.json")
        assert dtree("report", "m.json").status == 0
        features = random_features(np.random.default_rng(seed), 40, unseen=0.15)
        rows = [{f"field-{f}": typed(FEATURES[f], row[f]) for f in model.tree.used_features} for row in features.T]
        expected = answer(model, features)
        for at, (shown, values, lit) in enumerate(visit().evaluate(TYPE_ROWS, rows)):
            assert json.loads(values) == pytest.approx(expected.values[at].tolist())
            assert model.tree.regression or shown == model.schema.classes[expected.labels[at]]
            path = model.tree.path(expected.nodes[at])
            if any(rows[at].values()):
                assert lit[: len(path)] == path
                assert lit == path or "spread" in kind


@pytest.mark.service
def test_a_reader_explores_the_tree(dtree, visit, samples):
    report_of(dtree, samples / "playtennis.csv")
    page = visit()
    cards = page.locator(".node")
    assert cards.count() == 8
    page.click('.node[data-node="1"]')
    assert cards.count() == 6
    width = cards.first.bounding_box()["width"]
    page.click("#zoom-out")
    assert cards.first.bounding_box()["width"] < width
    page.get_by_label("Outlook").select_option("Sunny")
    page.get_by_label("Humidity").select_option("Normal")
    assert page.inner_text("#prediction") == "Yes"
    assert page.locator(".node.lit .test").all_inner_texts() == ["All rows", "Outlook = Sunny", "Humidity = Normal"]
    page.select_option("#rule-class", label="No")
    assert set(page.locator(".rules tbody tr:visible .chip").all_inner_texts()) == {"No"}
    page.click('#rules a[data-node="7"]')
    assert page.locator(".node.lit .test").last.inner_text() == "Wind = Strong"


@pytest.mark.service
def test_odd_names_stay_text_in_the_browser(dtree, visit, write_csv):
    report_of(dtree, write_csv(ODD_NAMES), *UNPRUNED)
    page = visit()
    page.get_by_label("</script><i>$x$").select_option(label="<b>1")
    assert page.inner_text("#prediction") == 'R&D\'s "q"'
    assert page.locator("b, em, label i").count() == 0
    assert "<em>\\x1b[31m" in page.inner_text(".legend")


@pytest.mark.service
def test_a_big_tree_draws_only_what_is_open(dtree, visit, write_csv):
    rows = [f"k{row % 1500},{'ab'[row % 2]}" for row in range(3000)]
    assert "best supported of 1,500" in report_of(dtree, write_csv(" / ".join(["k,y", *rows])), "-a", "id3", "--cv", 0)
    page = visit()
    assert page.locator(".node").count() == 14
    page.get_by_label("k", exact=False).first.select_option("k1499")
    assert page.locator(".node.lit .test").last.inner_text() == "k = k1499"
    page.click("#fit")
    page.click(".node.more")
    assert page.locator(".node").count() == 26


def test_the_output_is_a_web_page_or_standard_output(dtree, samples):
    page = report_of(dtree, samples / "playtennis.csv")
    assert dtree("report", "m.dtree.json", "-o", "-").out == page
    refused = dtree("report", "m.dtree.json", "-o", "x.pdf")
    assert refused.status == 2 and "End the name in .html" in refused.err
    assert dtree("plot", "tree", "m.dtree.json", "-o", "-").status == 2
    assert sorted(path.name for path in Path().iterdir()) == ["m.dtree.json", "m.report.html"]


@pytest.mark.parametrize(
    "command",
    ["report m.json d.csv", "explain m.json d.csv --row 1", "plot regions m.json d.csv", "plot pruning m.json d.csv"],
)
def test_a_config_file_gives_the_reading_options(dtree, command):
    Path("d.csv").write_text("x,y\n" + "1.5,café\n2.5,thé\n" * 20, "cp1252")
    Path("c.yaml").write_text("encoding: cp1252\noutput: m.json\n")
    assert dtree("train", "d.csv", "--config", "c.yaml").status == 0
    assert "--encoding" in dtree(*command.split()).err
    assert dtree(*command.split(), "--config", "c.yaml").status == 0
