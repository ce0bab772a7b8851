"""Calls and channels that a local server has left in the reply's text."""

import json

import pytest

from teamroom.workspace.journal import events as ev
from tests.support.scripted import call, in_turn

TEXT = '  1 < 2, "so": {a: b}\n\n- and\\n so on'
ARGUMENTS = json.dumps({"file_name": "007", "content": TEXT, "append": False})
QWEN = (
    "<function=write_document>\n<parameter=file_name>\n007\n</parameter>\n"
    f"<parameter=content>\n{TEXT}\n</parameter>\n<parameter=append>\nFalse\n</parameter>\n</function>"
)
GEMMA = f"call:write_document{{append:false,content:'{TEXT}',file_name:'007'}}"
PAIRS = {"file_name": "007", "content": TEXT, "append": "false"}
GLM = "".join(f"<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>\n" for key, value in PAIRS.items())
HARMONY = f"commentary to=functions.write_document <|constrain|>json<|message|>{ARGUMENTS}"
FORMS = {
    "qwen": f"<tool_call>\n{QWEN}\n</tool_call>",
    "qwen, after words": f"I will save it.\n\n<tool_call>\n{QWEN}\n</tool_call>",
    "qwen, with no opening": f"{QWEN}\n</tool_call>",
    "qwen, with no closing": f"<tool_call>\n{QWEN}",
    "hermes": f'Saving.\n<tool_call>\n{{"name": "write_document", "arguments": {ARGUMENTS}}}\n</tool_call>',
    "llama": f"<function=write_document>{ARGUMENTS}</function>",
    "glm": f"<tool_call>write_document\n{GLM}</tool_call>",
    "mistral": f"[TOOL_CALLS]write_document[ARGS]{ARGUMENTS}",
    "gemma 4": "<|channel>thought\nHm.<channel|><|tool_call>" + GEMMA.replace("'", '<|"|>') + "<tool_call|>",
    "functiongemma": "<start_function_call>" + GEMMA.replace("'", "<escape>") + "<end_function_call>",
    "gemma 3": f"```tool_code\nprint(default_api.write_document(file_name='007', content={TEXT!r}, append=False))\n```",
    "gpt-oss": f"<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>{HARMONY}<|call|>",
    "gpt-oss, with no end": f"<|channel|>{HARMONY}",
    "gpt-oss, with no opening": f"Hm.<|end|><|start|>assistant<|channel|>{HARMONY}",
    "gpt-oss, to first": f"<|start|>assistant to=functions.write_document<|channel|>commentary<|message|>{ARGUMENTS}",
    "gpt-oss, guessing on": f"<|channel|>{HARMONY}<|call|><|start|>assistant<|channel|>final<|message|>Done.",
    "gpt-oss, with no tokens": f"analysisHm.assistantcommentary to=functions.write_document json{ARGUMENTS}",
    "gpt-oss, run together": f"Hm.assistantcommentary to=functions.write_documentjson{ARGUMENTS}",
    "a token on the name": {"name": "write_document<|channel|>commentary", "arguments": ARGUMENTS},
    "a namespace on the name": {"name": "functions.write_document", "arguments": ARGUMENTS},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_whole_call_is_carried_out(rig, form):
    end = rig.run("Go", in_turn(FORMS[form], "Saved it."), team="assistant")
    (made,) = rig.events(ev.ToolCalled)
    assert (made.name, made.arguments, end.answer) == ("write_document", json.loads(ARGUMENTS), "Saved it.")
    assert rig.events(ev.ToolFinished)[0].ok and rig.events(ev.Replied)[0].text in ("", "I will save it.", "Saving.")


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>\n{QWEN[:70]}",
        f"<tool_call>\n{QWEN.replace('007' + chr(10) + '</parameter>', '007')}\n</tool_call>",
        f"<tool_call>\n{QWEN}\n</tool_call>\n<tool_call>\n{QWEN[:70]}",
        f"<|channel|>{HARMONY[:-9]}",
        f"<|tool_call>{GEMMA[:40]}",
        f"<start_function_call>{GEMMA[:40]}",
        "```tool_code\nwrite_document(file_name=open('a').read())\n```",
        f"The file has the words <tool_call>{QWEN}</tool_call>",
    ],
)
def test_one_that_is_not_whole_or_is_quoted_is_neither_made_nor_an_answer(rig, text):
    end = rig.run("Go", in_turn(text, "Sorry."), team="assistant")
    assert (end.answer, rig.events(ev.ToolCalled)) == ("Sorry.", [])


@pytest.mark.parametrize(
    "text",
    [
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Four.<|return|>",
        "analysisHm.assistantfinalFour.",
        "<|channel>thought\nHm.<channel|>Four.",
    ],
)
def test_the_answer_is_the_final_channel_alone(rig, text):
    assert rig.run("Go", lambda _: text, team="assistant").answer == "Four."
    assert rig.events(ev.Replied)[0].reasoning == "Hm."


def test_several_calls_in_a_row(rig):
    listing = "<tool_call>\n<function=list_documents>\n</function>\n</tool_call>"
    rig.run("Go", in_turn(f"{FORMS['qwen']}\n{listing}", call("list_documents"), "Saved it."), team="assistant")
    assert [each.name for each in rig.events(ev.Replied)[0].calls] == ["write_document", "list_documents"]


@pytest.mark.parametrize(
    "text",
    [
        f"Qwen writes:\n```\n<tool_call>\n{QWEN}\n</tool_call>\n```",
        f"gpt-oss writes:\n```\nHm.<|end|><|start|>assistant<|channel|>{HARMONY}\n```",
        "Gemma writes:\n```tool_code\nget_weather(city='Oslo')\n```",
        "A turn opens with `<|channel|>final<|message|>`.",
        "analysis of the final assistant commentary",
    ],
)
def test_an_answer_that_shows_these_forms_is_left_as_it_is(rig, text):
    assert rig.run("Go", lambda _: text, team="assistant").answer == text


@pytest.mark.parametrize(
    ("before", "held"),
    [
        ("It ends with:\n\n", FORMS["qwen"]),
        ("It ends with:\n\n", FORMS["gemma 3"]),
        ("It says: ", FORMS["gpt-oss, with no opening"]),
        ("", FORMS["gpt-oss"]),
        ("", FORMS["gpt-oss, with no tokens"]),
        ("", f'{{"name": "write_document", "arguments": {ARGUMENTS}}}'),
    ],
)
def test_a_call_that_is_repeated_from_a_document_is_not_made(rig, before, held):
    rig.put("notes.txt", held)
    end = rig.run("Go", in_turn(call("read_document", file_name="notes.txt"), before + held), team="assistant")
    assert [each.name for each in rig.events(ev.ToolCalled)] == ["read_document"]
    assert (end.status, rig.events(ev.Replied)[-1].text) == ("done", before + held)


def test_a_document_that_shows_a_call_does_not_keep_the_model_from_making_another(rig):
    rig.put("notes.txt", FORMS["qwen"].replace("007", "other"))
    rig.run("Go", in_turn(call("read_document", file_name="notes.txt"), FORMS["qwen"], "Saved it."), team="assistant")
    assert rig.read("007").startswith(TEXT)
