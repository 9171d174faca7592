from django.db import migrations


def find_makers(apps, _):
    """The audit log says who made each invitation. It ends unless they are an administrator still."""
    events = apps.get_model("records", "AuditEvent").objects.filter(action="invitation.made").order_by("sequence")
    invitations = list(apps.get_model("accounts", "Invitation").objects.all())
    administrators = apps.get_model("accounts", "Membership").objects.filter(role="administrator", left_at=None)
    makers = {event.details["invitation"]: event.actor_id for event in events} if invitations else {}
    for invitation in invitations:
        invitation.made_by_id = makers.get(str(invitation.id))
        if invitation.made_by_id is None:
            continue
        if administrators.filter(workspace=invitation.workspace_id, user=invitation.made_by_id).exists():
            invitation.save(update_fields=["made_by"])
        else:
            invitation.delete()


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_link_makers_and_stamps"), ("records", "0001_initial")]
    operations = [migrations.RunPython(find_makers, migrations.RunPython.noop)]
