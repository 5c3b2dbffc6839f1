import ast

import pytest
from babel.messages.pofile import read_po
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import language, translation
from autograder.authoring import catalogues
from autograder.authoring.build import read_masters
from autograder.authoring.editions import self_study_edition
from autograder.content import ROOT
from autograder.errors import CourseError


@pytest.fixture
def masters():
    return read_masters(ROOT, ["01-retry"])


@pytest.fixture
def third_language(masters, tmp_path, monkeypatch):
    """Catalogues for "xx", which is English with a mark after every passage."""
    for module in (language, translation):
        monkeypatch.setattr(module, "LOCALES", tmp_path)
    monkeypatch.setattr(language, "LANGUAGES", ("en", "xx"))
    for path in catalogues.update("xx", catalogues.english(masters)):
        with path.open("rb") as file:
            catalog = read_po(file)
        for entry in catalog:
            entry.string = f"{entry.id} ¤" if entry.id else entry.string
        catalogues.save(catalog, path)
    return tmp_path / "xx"


def test_a_third_language_needs_only_catalogues(masters, third_language):
    catalogues.check_complete("xx", catalogues.english(masters))
    cells = {cell.id: cell.source for cell in self_study_edition(masters["01-retry"], "xx").cells}
    assert cells["title"].endswith("¤") and 'set_language("xx")' in cells["setup"]
    assert '"An exception ¤"' in cells["quiz-first-error"]
    assert "Two retries are three attempts. ¤" in cells["from-config--two-retries"]
    assert "Worked solution ¤" in cells["from-config-solution"]
    assert language._("Passed") == "Passed"


def test_changed_english_is_named_until_it_is_translated_again(masters, third_language):
    masters["01-retry"].cells[0].source += " And more."
    texts = catalogues.english(masters)
    with pytest.raises(CourseError, match="01-retry, title: no translation of '# 1. Retry"):
        catalogues.check_complete("xx", texts)
    assert sorted(catalogues.update("xx", texts).values()) == [0, 1]


def test_a_translation_may_not_change_code_or_placeholders(masters, third_language):
    path = third_language / "messages.po"
    text = path.read_text(encoding="utf-8").replace("{hint} ¤", "{hnit} ¤")
    path.write_text(text, encoding="utf-8")
    with pytest.raises(CourseError, match="'{hint}' must be the same"):
        catalogues.check_complete("xx", catalogues.english(masters))


@settings(max_examples=50)
@given(st.text(min_size=1))
def test_any_translation_stays_one_string_in_the_code(text):
    source = 'f("é", hint=("Wait " "longer."), other="Wait longer.")'
    call = ast.parse(translation._translate_code(source, {"Wait longer.": text})).body[0].value
    assert [keyword.value.value for keyword in call.keywords] == [text, "Wait longer."]


@pytest.mark.parametrize("code", language.LANGUAGES[1:])
def test_code_and_cell_ids_are_the_same_in_every_language(code):
    def skeleton(cell):
        tree = ast.parse(cell.source if cell.cell_type == "code" else "")
        for node in translation._spoken_nodes(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                node.value, node.kind = "", None
        return cell.id, cell.metadata, ast.dump(tree)

    for master in read_masters(ROOT).values():
        translated = translation.translate(master, code)
        assert translated != master
        assert list(map(skeleton, translated.cells)) == list(map(skeleton, master.cells))
