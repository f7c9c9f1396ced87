from django import forms
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from slopeasset.accounts.models import MAX_DAYS, Token, User


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What will use it"), max_length=100, widget=widgets.UnfoldAdminTextInputWidget)
    scope = forms.ChoiceField(label=_("It allows"), choices=Token.Scope, widget=widgets.UnfoldAdminSelectWidget)
    days = forms.IntegerField(
        label=_("Days until it expires"),
        required=False,
        min_value=1,
        max_value=MAX_DAYS,
        help_text=_("When blank, 90, or 365 for a token that only posts readings."),
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )


class AnybodysTokenForm(TokenForm):
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"),
        label=_("It acts as"),
        widget=widgets.UnfoldAdminSelectWidget,
    )
