"""Which figures and names of a summary its sources lack."""

import pytest

from lume_git.ladder.grounding import Grounds, unsupported


def test_other_spellings_and_counting_are_supported():
    material = "At 09:15 we sent 3,400 mails from sendMail in v2.4.1, fixing ABC-12."
    assert unsupported("1. By 9:15, 3400 mails in 2 runs of `sendMail()`; 2.4.1.", material) == ()
    invented = "See ABC-13, send_mail, app.py, 2026-01-02 and 2.5."
    assert unsupported(invented, material) == ("ABC-13", "send_mail", "app.py", "2026-01-02", "2.5")


def test_a_respelled_figure_is_not_reported():
    material = "1 500 рублей за 2,5 часа, 3.50 s, at 3 PM, 2026年4月9日, до 01.05.2026"
    summary = "1500, 2.5, 3.5, 15:00, 2026-04-09, 2026-05-01; but 1501, 16:00, 2026-01-05"
    assert unsupported(summary, material) == ("1501", "16:00", "2026-01-05")


def test_chinese_beside_an_address_or_between_two_pieces_of_code_is_no_name():
    material = "运行 `make all` 和 `ls -l`，见 https://shop.example/a 的说明"
    assert (
        unsupported("先用`make all`再用`ls -l`，详见https://shop.example/a。完成", material) == ()
    )


@pytest.mark.parametrize(
    ("summary", "material", "lacking"),
    [
        ("On Monday I met Priya's team in Leeds.", "Met priya.", ["Leeds"]),
        ("Я говорил с Мариной и Олегом.", "Марина сказала, что всё готово.", ["Олегом"]),
        (
            "今天 部署待P工重装, 用 Docker部署, 和 Redis一起。",
            "今天重装了 docker 的部署。",
            ["Redis"],
        ),
        ("We flew to Beijing.", "我们飞到了北京。", []),
        (
            "Ich habe die Rechnung und den Brief.",
            "Das ist nicht der Beleg, und es ist mit uns.",
            [],
        ),
    ],
)
def test_names_are_checked_where_a_capital_marks_one(summary, material, lacking):
    assert [claim.text for claim in Grounds(material).lacking(summary)] == lacking
