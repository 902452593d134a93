import pytest

from lume_git.text.marked_blocks import marked_lines, without_marked_blocks


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("<!-- openclaw:dreaming:light:start -->", "<!-- openclaw:dreaming:light:end -->"),
        ("<!-- BEGIN toc -->\r", "<!-- END toc -->\r"),
        ("<!-- TOC -->", "<!-- /TOC -->"),
        ("%% Begin Waypoint %%", "%% End Waypoint %%"),
        ("%% PUBLISHER: start", "%% PUBLISHER: end %%"),
        ("  <!--METRICS_START-->", "<!--METRICS_END-->"),
    ],
)
def test_a_block_goes_and_the_other_lines_keep_their_numbers(start, end):
    text = f"Mine.\n{start}\nCopied.\n{end}\nMine too."
    assert marked_lines(text) == {1, 2, 3}
    assert without_marked_blocks(text) == "Mine.\n\n\n\nMine too."


@pytest.mark.parametrize(
    "text",
    [
        "<!-- toc:start -->\nNever closed.",
        "<!-- toc:start -->\nAnother's end.\n<!-- index:end -->",
        "```\n<!-- toc:start -->\nAn example.\n<!-- toc:end -->\n```",
        "It opens with <!-- toc:start -->\nand ends with <!-- toc:end -->",
        "<!-- start -->\nNo tool is named.\n<!-- end -->",
    ],
)
def test_what_only_looks_like_a_block_stays(text):
    assert without_marked_blocks(text) == text
