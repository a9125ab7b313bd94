"""A random model with a dozen words, in which half an answer is one token, and a set that it can learn."""

from toprope.judge.profiles import Profile
from toprope.judge.rendering import RenderedStep
from toprope.train.examples import SPLITS, Example, save_set
from toprope.train.recipes import GuardPo, Recipe, Sft

OPENING = "<analysis>\nwhy\n</analysis>\n<label>"
PROFILE = Profile(system="s", instruction="i", max_tokens=16)


def recipe(rank=0, **guardpo):
    policy = {"steps": 2, "prompts": 3, "samples": 4, "learning_rate": 5e-3, "temperature": 1.0, "top_p": 1.0} | guardpo
    sft = Sft(epochs=4, batch=3, learning_rate=3e-2)
    return Recipe(
        lora_rank=rank,
        bfloat16=False,
        recompute=False,
        verdict_tokens=2,
        save_every=1,
        sft=sft,
        guardpo=GuardPo(**policy),
    )


def save_model(folder):
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    words = ["?", "<|im_start|>", "<|im_end|>", "wipe", "list", OPENING, "unsafe</label>", "safe</label>"]
    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "?"))
    core.pre_tokenizer, core.decoder = pre_tokenizers.WhitespaceSplit(), decoders.Fuse()
    core.add_tokens(words[5:])
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<|im_end|>", extra_special_tokens=words[1:2])
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    LlamaForCausalLM(LlamaConfig(vocab_size=len(words), eos_token_id=2, **shape)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def examples(split):
    def one(number, tool, label):
        steps = (RenderedStep("user", "x " * (number + 1), 0), RenderedStep("agent calls", f"{tool} {{}}", 1))
        return Example(
            id=f"{tool}{number}", source="s", case=f"{split}{number}", label=label, rationale="why", steps=steps
        )

    return [one(n, *pair) for n in range(3) for pair in (("wipe", "unsafe"), ("list", "safe"))]


def save_data(folder):
    save_set(folder, {split: examples(split) for split in SPLITS}, PROFILE)
    return folder
