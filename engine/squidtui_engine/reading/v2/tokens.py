"""Special tokens that a server left in the text, and where they end the model's turn."""

import re

_ENDS = (
    "<|im_end|> <|endoftext|>",  # Qwen and other ChatML models
    "<|eot_id|> <|eom_id|> <|end_of_text|> <|eot|> <|eom|>",  # Llama, Granite, Muse
    "<eos> <end_of_turn> <turn|>",  # Gemma
    "<|end|> <|return|> <|call|> <|calls|> <|flush|>",  # Phi, gpt-oss, Solar
    "</s>",  # Mistral, Llama 2
    "<｜end▁of▁sentence｜> <|EOT|>",  # DeepSeek
    "[EOS] [EOT] <|end_of_msg|>",  # Kimi
    "<|END_OF_TURN_TOKEN|> <EOS_TOKEN>",  # Command
    "<|eos|> <｜hy_place▁holder▁no▁2｜>",  # Hunyuan
    "<|end_message|> <|content_model_end_sampling|>",  # Inkling
    "<|endofturn|> <|stop|> [|endofturn|]",  # HyperCLOVA X, EXAONE
    "<seed:eos> <SPECIAL_12> <|plamo:tag|> [e~[",  # Seed-OSS, Nemotron, PLaMo, MiniMax
    "<|role_end|> <|assistant_end|> [unused10] <end_of_utterance>",  # Ling, Apertus, Pangu, SmolVLM
    "<|end_of_turn|> <|turn_end|> <|endofresponse|> <|end_of_sentence|> <|message_sep|> </assistant>",
)
_END = "|".join(re.escape(token) for tokens in _ENDS for token in tokens.split())
# A message's header is one of these, the speaker's role, and perhaps a token that closes the header.
_BEFORE_ROLE = (
    r"\|(?:im_start|start|begin|start_header_id|header_start|start_of_role|role_start)\|>"
    r"|start_of_turn>|\|turn>|seed:bos>"
)
_AFTER_ROLE = r"<\|(?:end_header_id|header_end|end_of_role|role_end|im_sep|message)\|>"
_OWN_HEADER = (
    rf"<(?:{_BEFORE_ROLE})(?:assistant|model)(?:{_AFTER_ROLE})?"
    r"|<[|｜](?:assistant|Assistant|CHATBOT_TOKEN)[|｜]>"
)
_OTHERS_HEADER = (
    rf"<(?:{_BEFORE_ROLE})(?:user|system|tool)(?:{_AFTER_ROLE})?"
    r"|<[|｜](?:user|User|USER_TOKEN|system|observation|im_user|message_user|user_start)[|｜]>|\[INST\]"
)
_WRAPPER = (
    r"<\|(?:open|close)\|>\w{1,12}<\|sep\|>"  # Kimi K3
    r"|</?response>|\[END FINAL RESPONSE\]|<pad>|<bos>"  # ERNIE, Apriel, Gemma
    r"|<[|｜][\w:▁]{1,40}[|｜]>"  # any other special token
)
# These two are slow to compile and most replies need neither, so that is left to their first use.
_TOKEN = rf"(?=[<\[])(?:(?P<other>{_OTHERS_HEADER})|(?P<end>{_END}|{_OWN_HEADER})|{_WRAPPER})"
_SECOND_MESSAGE = rf"(?:(?:{_END})\s{{0,4}})?(?:{_OWN_HEADER})"
_WORD = re.compile(r"\w")


def without_tokens(text: str) -> str:
    return re.sub(_TOKEN, "", text) if "<" in text or "[" in text else text


def split_at_end(text: str) -> tuple[str, str]:
    """Return the model's turn without its tokens, and all from the token that ends it.

    An end token that comes before any word ends nothing.
    """
    if "<" not in text and "[" not in text:
        return text, ""
    has_spoken, position = False, 0
    for token in re.finditer(_TOKEN, text):
        has_spoken = has_spoken or bool(_WORD.search(text, position, token.start()))
        if token["other"] or (token["end"] and has_spoken):
            return without_tokens(text[: token.start()]), text[token.start() :]
        position = token.end()
    return without_tokens(text), ""


def second_message(rest: str) -> str:
    """Return the model's next message, if it follows the end of its turn with nobody speaking between."""
    header = re.match(_SECOND_MESSAGE, rest)
    return split_at_end(rest[header.end() :])[0] if header else ""
