"""`--vocab`. Pass its value to `choose_vocabulary`, which knows the default."""

import click

vocab = click.option(
    "--vocab",
    metavar="VOCAB",
    help="The vocabulary that gives token ids: a tokenizer.json, GGUF, tekken.json or .tiktoken file, a "
    "folder, or a Hugging Face id.  [default: the model's own]",
)
