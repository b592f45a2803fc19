"""Tests of means: the one-sample t test, the paired t test and repeated-measures ANOVA."""
