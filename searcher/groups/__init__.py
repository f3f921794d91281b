"""The whole corpus sorted into its texts.

Fragments go in. `candidates` proposes pairs, `all_pairs` scores and keeps them, `clustering` draws the
borders between texts, and `group` describes each. `chains` lead from a chapter's hits into its gaps.
"""
