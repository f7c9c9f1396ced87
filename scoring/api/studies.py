"""What the solver says of one slope. An answer that takes long is a 202, to be asked for again."""

from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from scoring.api.study_serializers import ReliabilitySerializer, RemediesSerializer, SlipsSerializer, WorkingSerializer
from scoring.services.long_answers import StillWorking, answer
from slopeasset.accounts.access import user_of
from slopeasset.common.api.errors import Conflict
from slopeasset.common.api.views import ANY_CODE, ScopedViewSet
from slopes.models import Slope

if TYPE_CHECKING:
    from scoring.services.study import Study


class AnswersLater(APIView):
    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, StillWorking):
            return Response({"percent": exc.percent}, status.HTTP_202_ACCEPTED, headers={"Retry-After": "2"})
        return super().handle_exception(exc)


class StudyViewSet(AnswersLater, ScopedViewSet):
    queryset = Slope.objects.all()
    lookup_field, lookup_value_regex = "code", ANY_CODE

    def solved_study(self) -> "Study":
        from scoring.services.questions import solved
        from scoring.services.study import Study

        study = Study.of(self.get_object())
        try:
            self.require_inputs(study)
        except ValidationError as refusal:
            raise Conflict(refusal.messages[0]) from refusal
        return solved(study, user_of(self.request))

    def require_inputs(self, study: "Study") -> object:
        return study.subject

    def described(self, study: "Study", **figures: object) -> Response:
        return Response(self.get_serializer({"slope": study.slope, "caveats": study.caveats(), **figures}).data)


class SlipViewSet(StudyViewSet):
    """A slope's critical circles, each with a drawing, from its cross-section or else its six parameters."""

    serializer_class = SlipsSerializer

    def require_inputs(self, study: "Study") -> object:
        return study.section

    @extend_schema(responses={200: SlipsSerializer, 202: WorkingSerializer})
    def retrieve(self, request: Request, code: str) -> Response:
        return Response(self.get_serializer(self.solved_study()).data)


class ReliabilityViewSet(StudyViewSet):
    """How likely each mechanism's normal factor of safety is to be below 1, given its parameters' scatter."""

    serializer_class = ReliabilitySerializer

    @extend_schema(responses={200: ReliabilitySerializer, 202: WorkingSerializer})
    def retrieve(self, request: Request, code: str) -> Response:
        from scoring.services.questions import reliability

        study = self.solved_study()
        mechanisms = answer(reliability(study), user_of(request))["mechanisms"]
        return self.described(study, reliability=next(iter(mechanisms), None), mechanisms=mechanisms)


class RemedyViewSet(StudyViewSet):
    """Measures that would each alone bring a slope to its required factors. Null is one that cannot."""

    serializer_class = RemediesSerializer

    @extend_schema(responses={200: RemediesSerializer, 202: WorkingSerializer})
    def retrieve(self, request: Request, code: str) -> Response:
        from scoring.services.questions import remedies

        study = self.solved_study()
        return self.described(
            study,
            required_fos=study.required,
            required_seismic_fos=study.seismic_required,
            remedies=answer(remedies(study), user_of(request)),
            earthworks_note=study.earthworks_note,
        )
