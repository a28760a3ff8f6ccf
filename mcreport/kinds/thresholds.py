"""Thresholds that the guards of several kinds of study share."""

# An allowance over this share of its level is more likely a percentage that lost its %. A judgement.
WIDEST_ALLOWANCE = 0.5
# A scale is signed, as base excess is, if its results go below zero by this share of the highest. A blank
# that reads just under zero does not make it so.
NEGATIVE_FROM = 0.01
# A total allowable error is meant to hold for 95% of results.
MOST_BEYOND_TOTAL_ERROR = 0.05
# The usual one-sided level, for the binomial test that more than that share is beyond it.
TOTAL_ERROR_ALPHA = 0.05
