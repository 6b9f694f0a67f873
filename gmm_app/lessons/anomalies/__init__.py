"""The figures of the lesson on anomalies."""
