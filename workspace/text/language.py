"""Which language a short text is in, as far as its script and its commonest words tell."""

import regex

from teamroom.workspace.text import counting

ENGLISH = "English"
UNKNOWN = "the language of the request"
SCRIPTS = {
    "Japanese": r"[\p{Hiragana}\p{Katakana}]",
    "Korean": r"\p{Hangul}",
    "Chinese": r"\p{Han}",
    UNKNOWN: r"(?V1)[\p{L}--[\p{Latin}\p{Common}]]",
}
COMMON = {
    ENGLISH: "a about an and are as at be by can did do does for from had has have he her his how i in is it its many "
    "me much my of on or our she should that the their them then there they this to us was we were what when where "
    "which who why will with would you your",
    "German": "aber als am auf aus bei bitte das dem den der des die ein eine einem einen einer er es für hat ich im "
    "ist mit nach nicht oder schreib schreibe sie sind und viel viele vom von wann war warum welche welcher wer werden "
    "wie wir wird wo wurde zu zum zur über",
    "French": "au aux avec ce combien dans de des du elle est et il je la le les mais nous ou pas pour pourquoi quand "
    "que quel quelle qui sont sur un une vous à écris été",
    "Spanish": "al como con cuál cuándo cuánto cuántos cómo de del dónde el en es escribe fue la las los para pero por "
    "que quién qué se sobre su un una y",
}
_COMMON = {name: frozenset(words.split()) for name, words in COMMON.items()}
STOP_WORDS = frozenset().union(*_COMMON.values())
_ALSO = {
    ENGLISH: "after all also am any because been before being both but could don't each him i'm if into it's just may "
    "more most no nor not off only other out over own same so some such than these those through too under until up "
    "very while whom whose yet",
    "German": "an auch dass dich diese dieser dir du durch haben hatte ihr ihre in kann man mich mir noch nur sein "
    "seine sich so um uns vor waren was wenn wurden",
    "French": "a c'est ces cette en ils leur lui ma mon ne on ont par plus sa se ses son tu y était",
    "Spanish": "a era esta este ha han le lo me mi más no o se si sin son sus te ya",
    "Chinese": "的 了 是 在 和 于 也 与 及 而 就 都 为 被 这 那 其 有 中 我 你 他 她 它 们 一个 以 对 从",
    "Japanese": "の に は を た が で て と し も な だ です ます から この その",
}


def stop_words(text: str) -> frozenset[str]:
    """The stop words of the text's own language: "die" and "war" are stop words only in German."""
    name = of(text)
    return frozenset(f"{COMMON.get(name, '')} {_ALSO.get(name, '')}".split())


def of(text: str) -> str:
    """The name of the text's language, for a prompt. Latin script with no sign of another is taken for English."""
    text = text[:2000]
    words = counting.words(text)
    counts = {name: sum(word in common for word in words) for name, common in _COMMON.items()}
    for name, script in SCRIPTS.items() if not text.isascii() else ():
        foreign = sum(bool(regex.search(script, word)) for word in words)
        if foreign and (not counts[ENGLISH] or foreign * 2 > len(words)):
            return name
    best = max(counts, key=counts.__getitem__)
    if counts[best] > 1 or counts[ENGLISH]:
        return best
    accented = any(word.isalpha() and word.islower() and not word.isascii() for word in regex.findall(r"\w+", text))
    return (best if counts[best] else UNKNOWN) if accented else ENGLISH
