"""Count the common words of the public CVs and adverts into `kb/model/words.tsv` and `stems.npy`."""

from collections import Counter

import ftfy
import numpy as np
from data import DATA, json_lines, livecareer, new_york_postings

from hrmatch.encoding.words import WORD, stems, word_keys
from hrmatch.resources import shipped

LEAST_DOCUMENTS = 3


def main():
    cvs = [ftfy.fix_text(cv["text"]) for cv in livecareer()]
    bulletins = json_lines(DATA / "documents" / "jobs" / "los-angeles-job-bulletins.jsonl.gz")
    texts = cvs + [ftfy.fix_text(job["text"]) for job in new_york_postings() + bulletins]
    # Only words written in lower case are listed, which leaves out the names of people and places.
    lower = Counter(w for text in texts for w in set(WORD.findall(text)) if w.islower() and w.isalpha() and w.isascii())
    lines = [f"{word}\t{count / len(texts):.2g}" for word, count in sorted(lower.items()) if count >= LEAST_DOCUMENTS]
    header = "# The share of public CVs and adverts that use a word. Credit: docs/quality.md"
    shipped("kb", "model", "words.tsv").write_text("\n".join([header, *lines, ""]), encoding="utf-8")
    keys = Counter(key for text in cvs for key in word_keys(stems(text)).tolist())
    table = [(key, count / len(cvs)) for key, count in sorted(keys.items()) if count >= LEAST_DOCUMENTS]
    np.save(shipped("kb", "model", "stems.npy"), np.array(table, [("key", "u4"), ("share", "f2")]))
    print(f"{len(lines)} words and {len(table)} stems from {len(texts)} documents")


if __name__ == "__main__":
    main()
