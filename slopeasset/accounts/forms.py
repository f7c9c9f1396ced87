from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _
from unfold import widgets
from unfold.forms import UserChangeForm

from slopeasset.accounts.models import MAX_DAYS, Token, User


class RenewalForm(forms.Form):
    days = forms.IntegerField(
        label=_("Days until it expires"),
        initial=Token.USUAL_DAYS[Token.Scope.READINGS],
        min_value=1,
        max_value=MAX_DAYS,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What will use it"), max_length=100, widget=widgets.UnfoldAdminTextInputWidget)
    scope = forms.ChoiceField(label=_("It allows"), choices=Token.Scope, widget=widgets.UnfoldAdminSelectWidget)
    days = forms.IntegerField(
        label=_("Days until it expires"),
        required=False,
        min_value=1,
        max_value=MAX_DAYS,
        help_text=_("When blank, 90, or 365 for a token that only posts readings or reads map layers."),
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )


class AnybodysTokenForm(TokenForm):
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"),
        label=_("It acts as"),
        widget=widgets.UnfoldAdminSelectWidget,
    )


class UserForm(UserChangeForm):
    def clean_sso_subject(self) -> str:
        subject = self.cleaned_data["sso_subject"]
        if "sso_subject" in self.changed_data:
            holder = User.objects.filter(sso_issuer=settings.OIDC_ISSUER, sso_subject=subject).first()
            if subject and holder:
                raise forms.ValidationError(_("%(name)s has this id. Clear it there first.") % {"name": holder})
            self.instance.sso_issuer = settings.OIDC_ISSUER if subject else ""
        return subject
