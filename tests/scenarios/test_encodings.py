import pytest

from planharden import limits
from planharden.errors import UnreadableError
from planharden.text.decode import decode
from planharden.text.file_text import file_text
from tests.harness.app import sticky
from tests.harness.released import plan

PROSE = {
    "cp1252": "Déplacer la fenêtre de dialogue à côté du résumé, puis vérifier que l'élève reçoit sa note.",
    "cp1250": "Přesuňte dialogové okno vedle shrnutí a ověřte, že žák obdrží svou známku včas.",
    "cp1251": "Перенесите диалоговое окно к сводке и проверьте, что ученик получает свою оценку.",
    "gb18030": "把对话框移到摘要旁边。然后确认每个学生都能按时收到自己的成绩。",
    "cp932": "ダイアログを要約の隣に移動し、生徒が成績を受け取ることを確認します。",
    "cp949": "대화 상자를 요약 옆으로 옮기고 학생이 성적을 받는지 확인합니다.",
}


def grades(prose):
    return plan("Show grades", ("README.md", prose))


@pytest.mark.parametrize("encoding", PROSE)
def test_a_legacy_encoding_is_read_and_named(encoding):
    text, saved_as = decode(grades(PROSE[encoding]).encode(encoding), "plan.md", limits.PLAN_BYTES)
    assert text == grades(PROSE[encoding])
    assert "`plan.md` was read as" in saved_as.notices("plan.md")[0]


@pytest.mark.parametrize("prose", ["Plain words.", *PROSE.values()])
def test_utf8_is_read_without_a_notice(prose):
    text, saved_as = decode(grades(prose).encode(), "plan.md", limits.PLAN_BYTES)
    assert (text, saved_as.notices("plan.md")) == (grades(prose), [])


def test_a_binary_file_is_refused():
    with pytest.raises(UnreadableError, match="binary"):
        decode(bytes(range(256)) * 4, "plan.md", limits.PLAN_BYTES)


async def test_one_stray_byte_is_not_passed_over_in_silence(app, github):
    data = grades(PROSE["cp1252"]).encode() + b"It\x92s done.\n"
    pull = github.create_repo("acme/school", {"README.md": "School\n"}).open_pull({"docs/plans/grades.md": data})
    await app.settle()
    assert "`docs/plans/grades.md` was read as Windows-125" in sticky(pull)


@pytest.mark.parametrize("padding", range(3))
def test_a_long_file_may_be_cut_inside_a_character(padding):
    line = PROSE["gb18030"]
    file = file_text(("#" * padding + "\n" + f"{line}\n" * 12_000).encode(), limits.PLAN_BYTES)
    assert not file.whole
    assert set(file.lines[1:]) == {line}
