"""The cost model, the set edit distance, the other criteria and the explanation."""
