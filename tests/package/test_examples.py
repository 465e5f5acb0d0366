import runpy
from pathlib import Path

import pytest

EXAMPLES = runpy.run_path(Path(__file__).parents[2] / "docs" / "examples.py")


@pytest.mark.service
@pytest.mark.parametrize("page", EXAMPLES["pages"](), ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page):
    """They need bash. If one fails for a good reason, run docs/examples.py."""
    text = EXAMPLES["read"](page)
    assert EXAMPLES["with_real_output"](text) == text
