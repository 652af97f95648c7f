"""Means and standard errors of correlated time series."""

import numpy as np

from runs import Array


def statistical_inefficiency(series: Array) -> float:
    """The number of successive samples that are worth one independent sample.

    It is g = 1 + 2 sum C(t), with the normalised autocorrelation C summed up to its first zero.
    """
    spectrum = np.abs(np.fft.rfft(series - series.mean(), 2 * len(series))) ** 2
    correlation = np.fft.irfft(spectrum)[: len(series)]
    correlation /= correlation[0]
    return float(1 + 2 * correlation[1 : np.argmax(correlation <= 0)].sum())


def mean_and_error(series: Array) -> tuple[float, float]:
    """The mean, and its standard error corrected for autocorrelation."""
    error = series.std() * np.sqrt(statistical_inefficiency(series) / len(series))
    return float(series.mean()), float(error)
