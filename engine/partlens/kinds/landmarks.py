from partlens.kinds.shapes import Shapes


class Landmarks(Shapes):
    def recognises(self, sources):  # type: ignore
        return False
