from rich.cells import cell_len

TABLE = "id,size,颜色,day,none,y / " + " / ".join(
    f"r{row},{'?' if row == 3 else row / 2},{'红绿'[row % 2]},2024-01-{row + 10},,{'' if row == 5 else row % 2}"
    for row in range(12)
)


def test_every_column_is_listed_with_every_row_counted(dtree, write_csv):
    report = dtree("columns", write_csv(TABLE), "--format", "json").json
    assert report["rows"] == 12
    assert [[each[key] for key in ("name", "type", "role", "missing", "distinct")] for each in report["columns"]] == [
        ["id", "categorical", "ignored", 0, 12],
        ["size", "numeric", "feature", 1, 11],
        ["颜色", "categorical", "feature", 0, 2],
        ["day", "date", "feature", 0, 12],
        ["none", "categorical", "ignored", 12, 0],
        ["y", "numeric", "target", 1, 2],
    ]


def test_the_text_is_aligned_and_says_why(dtree, write_csv):
    lines = dtree("columns", write_csv(TABLE), "--ignore", "day", "--weight", "size").out.splitlines()
    assert lines[0] == "12 rows, 6 columns, separated by commas"
    assert {cell_len(line[: line.index("categorical")]) for line in lines if "categorical" in line} == {8}
    assert lines[-5:] == [
        "y is the target: the last column; 2 classes.",
        "id is ignored: it looks like an id (12 values in 12 rows).",
        "size is ignored: it is the rows' weight.",
        "day is ignored: by --ignore.",
        "none is ignored: it is empty.",
    ]


def test_it_never_stops_over_the_choice_of_target(dtree):
    for text, options in [("x,day\n1,2024-01-15\n", ()), ("x,y\n1,a\n", ("--task", "regression")), ("x,y\n", ())]:
        outcome = dtree("columns", "-", *options, "--format", "json", stdin=text)
        assert len(outcome.json["columns"]) == 2
        assert "target" in outcome.err


def test_odd_names_stay_text(dtree):
    for output_format in ("text", "csv", "markdown"):
        out = dtree("columns", "-", "--format", output_format, stdin="[bold],\x1b[2J\n1,\x07\n2,b\n").out
        assert "bold" in out
        assert not {"\x1b", "\x07"} & set(out)


def test_it_takes_the_group_and_the_order_of_train(dtree, write_csv):
    out = dtree("columns", write_csv(TABLE), "--group", "id", "--order", "day").out
    assert "id is ignored: it is the rows' group." in out
    assert "day is ignored: it is the rows' order." in out


def test_the_examples_give_way_to_a_long_name(dtree):
    name = "Country/Series-specific Notes"
    assert f"{name}  categorical" in dtree("columns", "-", stdin=f"{name},y\n{'word ' * 9},a\nb,b\nc,a\n").out
