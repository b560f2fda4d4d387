"""Proofs that generated arithmetic is right for all inputs. See docs/proofs.md. Private."""
