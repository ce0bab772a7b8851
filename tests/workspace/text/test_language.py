import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.agents.models.embedding import Embedder, choose
from teamroom.agents.retrieval.hybrid import HybridSearch
from teamroom.workspace.settings.config import Options
from teamroom.workspace.sources.collection import Sources
from teamroom.workspace.text import language, stop_words

ENGLISH = "The bridge was opened in 1871, and it still carries the road over the river."
INDONESIAN = "Jembatan itu dibuka pada tahun 1871 dan masih bisa dilalui mobil karena kondisinya baik."


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("In what year did Tesla die?", "en"),
        ("What does 你好 mean in the song?", "en"),
        ("In welchem Jahr ist Tesla gestorben?", "de"),
        ("Wer hat den Turm gebaut?", "de"),
        ("Tesla是哪一年去世的？", "zh"),
        ("서울과 제주의 날씨를 비교해 줘", "ko"),
        ("東京の天気は？", "ja"),
        ("Мост был открыт в 1871 году и работает до сих пор.", "ru"),
        ("Kiedy zmarł Tesla?", "pl"),
        (INDONESIAN, "id"),
        ("Tesla die year", ""),
        ("2 + 2", ""),
        ("", ""),
    ],
)
def test_a_language_is_named_only_when_it_is_clear(text, code):
    assert language.of(text) == code


@given(st.text(st.characters(), max_size=60))
def test_any_text_may_be_in_the_language_that_it_is_given(text):
    code = language.of(text)
    assert code == "" or (len(code) == 2 and language.may_be(text, code))


@pytest.mark.parametrize(
    ("source", "query", "is_english_enough"),
    [
        (ENGLISH, "When was the bridge opened?", True),
        (ENGLISH, "Q3 revenue EBITDA", True),
        (ENGLISH, "kubernetes ingress", True),
        (ENGLISH, "1871", True),
        ("id,total\n1,20\n2,31", "total", True),
        (ENGLISH, "Когда умер Тесла?", False),
        (ENGLISH, "Kapan jembatan itu dibuka?", False),
        (INDONESIAN, "When was the bridge opened?", False),
        ("Jembatan itu dibuka pada tahun 1871.", "bridge", False),
    ],
)
async def test_the_multilingual_embedder_is_only_for_what_is_not_english(tmp_path, source, query, is_english_enough):
    (path := tmp_path / "a.txt").write_text(source)
    english = Embedder(await choose(Options(embeddings="local"), {}), lambda *_: None)
    search = HybridSearch(Sources([str(path)]), english)
    assert (search.embedder(query) is english) == is_english_enough
    search.close()


def test_stop_words_hold_no_words_of_substance():
    assert {"the", "don't", "dass", "avec", "pero"} <= stop_words.for_search()
    assert stop_words.for_search().isdisjoint({"computer", "world", "million", "twelve", "year", "jahr"})
    assert "yang" in stop_words.in_language("id") and "の" in stop_words.in_language("ja")
    assert all(map(stop_words.in_language, stop_words.SHORT_LISTS)) and not stop_words.in_language("")


def test_importing_loads_no_library():
    code = "import sys; from teamroom.workspace.text import language, stop_words; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"py3langid", "bm25s", "numpy"}.isdisjoint(loaded)
