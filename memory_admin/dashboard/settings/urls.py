from django.urls import path

from memory_admin.dashboard.settings import account, fields, judge, keys, policy, review, sensitive, team, workspace

app_name = "settings"
urlpatterns = [
    path("", policy.WritePolicy.as_view(), name="index"),
    path("fields/", fields.FieldList.as_view(), name="fields"),
    path("fields/new/", fields.FieldEditor.as_view(), name="field_new"),
    path("fields/starter/", fields.AddStarter.as_view(), name="field_starter"),
    path("fields/<uuid:id>/", fields.FieldEditor.as_view(), name="field"),
    path("fields/<uuid:id>/remove/", fields.RemoveField.as_view(), name="field_remove"),
    path("judge/", judge.JudgeSettings.as_view(), name="judge"),
    path("keys/", keys.KeyList.as_view(), name="keys"),
    path("keys/new/", keys.NewKey.as_view(), name="key_new"),
    path("keys/<uuid:id>/", keys.KeyPage.as_view(), name="key"),
    path("keys/<uuid:id>/first-call/", keys.first_call, name="key_first_call"),
    path("keys/<uuid:id>/revoke/", keys.RevokeKey.as_view(), name="key_revoke"),
    path("team/", team.Team.as_view(), name="team"),
    path("team/invite/", team.Invite.as_view(), name="invite"),
    path("team/invitations/<uuid:id>/renew/", team.Renew.as_view(), name="invitation_renew"),
    path("team/invitations/<uuid:id>/withdraw/", team.Withdraw.as_view(), name="invitation_withdraw"),
    path("team/<uuid:id>/", team.MemberPage.as_view(), name="member"),
    path("team/<uuid:id>/remove/", team.Remove.as_view(), name="member_remove"),
    path("team/<uuid:id>/reset-password/", team.ResetPassword.as_view(), name="member_reset_password"),
    path("team/<uuid:id>/reset-two-step/", team.ResetSecondFactor.as_view(), name="member_reset_two_step"),
    path("sensitive/", sensitive.SensitiveSettings.as_view(), name="sensitive"),
    path("review/", review.ReviewSettings.as_view(), name="review"),
    path("workspace/", workspace.WorkspaceSettings.as_view(), name="workspace"),
    path("account/", account.OwnAccount.as_view(), name="account"),
]
