"""Operations, and the one applier that carries them out."""
