"""The one aligner: a text against a profile, sign by sign and across line ends."""
