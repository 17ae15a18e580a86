"""Carrying out a study's runs: preparing its data, training and tuning a method, and testing the policy."""
