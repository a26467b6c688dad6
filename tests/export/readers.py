"""Reads the exports in the current folder with the libraries that they are meant for."""

import datasets
import duckdb
import pandas
from inspect_ai.log import list_eval_logs, read_eval_log, read_eval_log_sample_summaries
from transformers import AutoProcessor, AutoTokenizer
from trl import SFTConfig, SFTTrainer
from trl.trainer.sft_trainer import DataCollatorForVisionLanguageModeling

TEXT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"

for name in ("runs.csv", "runs.jsonl", "runs.parquet"):
    types = dict(row[:2] for row in duckdb.sql(f"describe from '{name}'").fetchall())
    found = [types[column] for column in ("success", "score", "steps", "seed_index", "game")]
    assert found == ["BOOLEAN", "DOUBLE", "BIGINT", "BIGINT", "VARCHAR"], (name, found)
tables = pandas.read_csv("runs.csv"), pandas.read_json("runs.jsonl", lines=True)
for frame in (*tables, pandas.read_parquet("runs.parquet")):
    assert frame.success.dropna().astype(bool).sum() == tables[0].success.sum() > 0
    assert (frame.steps.dtype.kind, frame.input_tokens.dtype.kind) == ("i", "i")
assert len(pandas.read_csv("steps.csv")) == len(pandas.read_parquet("steps.parquet"))

logs = [read_eval_log(each) for each in list_eval_logs("logs")]
samples = [sample for log in logs for sample in log.samples]
assert len(samples) == tables[0].counted.sum()
assert sum(len(read_eval_log_sample_summaries(log.location)) for log in logs) == len(samples)
assert {"model", "tool"} <= {event.event for sample in samples for event in sample.events}
assert all(event.input for sample in samples for event in sample.events if event.event == "model")

text = datasets.load_dataset("json", data_files="text.jsonl", split="train")
settings = SFTConfig("trained", max_steps=1, use_cpu=True, bf16=False, save_strategy="no")
tokenizer = AutoTokenizer.from_pretrained(TEXT_MODEL)
trainer = SFTTrainer(TEXT_MODEL, settings, train_dataset=text, processing_class=tokenizer)
assert "a room" in tokenizer.decode(trainer.train_dataset[0]["input_ids"])

vision = datasets.load_dataset("json", data_files="vision.jsonl", split="train")
collate = DataCollatorForVisionLanguageModeling(AutoProcessor.from_pretrained(VISION_MODEL))
assert collate([vision[0]])["pixel_values"].numel() > 0
