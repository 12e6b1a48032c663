"""Estimators for scikit-learn."""

from satreduct.errors import needing_extra

with needing_extra("sklearn", "The estimators need scikit-learn"):
    from satreduct.sklearn.classifier import RuleClassifier
    from satreduct.sklearn.selector import ReductSelector

__all__ = ["ReductSelector", "RuleClassifier"]
