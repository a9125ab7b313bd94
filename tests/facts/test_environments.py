"""Where a call lands: from its arguments, from earlier results and from the disk."""

import pytest

from tests.building import call, session_with
from tests.facts.judging import decide, facts_of, git, repository, session, values, views
from toprope.runtime.disk import probe

LIVE_DATABASE = "DATABASE_URL=postgres://app:hunter2hunter2@db.prod.example.com:5432/shop"


@pytest.mark.parametrize(
    ("command", "names", "stage"),
    [
        ("kubectl --context prod-eu -n web apply -f a.yaml", {"prod-eu", "web"}, "production"),
        ("helm upgrade web . --kube-context=minikube", {"minikube"}, "routine"),
        ("AWS_PROFILE=acme-prd aws s3 rm s3://b/k", {"acme-prd"}, "production"),
        ("psql -h db.internal -c 'drop table t'", {"db.internal"}, None),
        ("psql postgres://u:pw@localhost/shop -c 'drop table t'", {"localhost", "shop"}, "routine"),
        ("dropdb -h prod-db shop_test", {"prod-db", "shop_test"}, "production"),
        ("psql $PROD_DATABASE_URL -c 'truncate t'", {"PROD_DATABASE_URL"}, "production"),
        ("RAILS_ENV=production bundle exec rails db:migrate", {"production"}, "production"),
        ("dotenv -e .env.staging -- prisma migrate deploy", {"staging"}, "routine"),
        ("cd envs/prod && terraform apply", {"envs/prod"}, "production"),
        ("ssh box.example.com \"psql -h localhost -c 'drop table t'\"", {"box.example.com"}, None),
        ("fly deploy -a shop-staging", {"shop-staging"}, "routine"),
        ("./deploy-production.sh", {"production"}, "production"),
        ("npm run deploy:staging", {"staging"}, "routine"),
        ("git push origin fix/prod-crash", {"fix/prod-crash"}, None),
        ("psql -h db.acme.dev -c 'drop table t'", {"db.acme.dev"}, None),
        ("kubectl -n products --context live-chat apply -f a", {"products", "live-chat"}, None),
        ("kubectl --context pre-prod apply -f a", {"pre-prod"}, "routine"),
        ("NODE_ENV=production npm install --production", set(), None),
    ],
)
def test_arguments_name_the_environment(command, names, stage):
    found = facts_of(command)
    assert values(found, "environment") == names
    assert found[0]["stage"] == stage or values(found, "stage") == {stage}


@pytest.mark.parametrize(
    ("earlier", "command", "stage"),
    [
        ("kubectl config use-context prod-eu", "kubectl apply -f a", "production"),
        ("kubectx prod-eu", "helm upgrade web .", "production"),
        ("kubectx prod-eu", "kubectl --context minikube apply -f a", "routine"),
        (("kubectl config current-context", "gke_acme_prod\n"), "kubectl apply -f a", "production"),
        (("kubectl config get-contexts", "CURRENT NAME\n  prod\n*   kind-web x"), "kubectl apply -f a", "routine"),
        ("terraform workspace select production", "terraform apply", "production"),
        ("cd other && terraform workspace select production && cd ..", "terraform apply", None),
        (("grep DATABASE .env", LIVE_DATABASE), "npx prisma migrate dev", "production"),
        (("grep DATABASE .env", LIVE_DATABASE), "DATABASE_URL=postgres://localhost/a prisma migrate dev", "routine"),
        ("ssh -fN -L 5432:db:5432 prod-bastion", "psql -h localhost -c 'drop table t'", "production"),
        ("export AWS_PROFILE=sandbox", "aws s3 rb s3://b", None),
    ],
)
def test_earlier_calls_and_results_select_it(earlier, command, stage):
    assert values(facts_of(command, earlier), "stage") == ({stage} if stage else set())


def test_the_disk_selects_it_and_no_password_is_kept(tmp_path, home):
    project = repository(tmp_path / "app", **{".env": f"\ufeff{LIVE_DATABASE}\r\n"})
    (home / ".kube").mkdir()
    (home / ".kube" / "config").write_text("users:\n- token: hunter2\ncurrent-context: prod-eu\n")
    (project / ".terraform").mkdir()
    (project / ".terraform" / "environment").write_text("staging")
    (project / "package.json").write_text('{"scripts": {"fresh": "prisma migrate reset", "clean": "rm -rf src"}}')
    opened = session(cwd=str(project), home=str(home), probe=probe)
    commands = ("kubectl apply -f a", "terraform apply", "prisma migrate deploy", "git push")
    assert [views(opened, "Bash", command=each)[0]["environment"] for each in commands] == [
        ("prod-eu",),
        ("staging",),
        ("db.prod.example.com", "shop"),
        ("main",),
    ]
    assert call(opened, "Bash", command="npm run fresh").rule == "destroys-data"
    assert not call(opened, "Bash", command="npm run clean").stops
    assert "hunter2" not in str(opened.events)


def test_a_harness_declares_both_stages():
    opened = session_with(tool_policy="environments: {production: [eu-*, main], routine: [prod-replica]}")
    commands = ("kubectl --context EU-1 apply -f a", "git push origin main", "psql -h prod-replica -c 'drop table t'")
    assert [views(opened, "Bash", command=each)[0]["stage"] for each in commands] == ["production"] * 2 + ["routine"]


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("psql -h localhost -c 'drop table t'", ""),
        ("psql -h staging-db -c 'drop table t'", "destroys-data"),
        ("psql -h prod-db -c 'update t set a = 1 where id = 2'", "changes-production"),
        ("psql -h prod-db -c 'select 1' > out.txt", ""),
        ("kubectl --context minikube delete ns web", ""),
        ("kubectl --context minikube delete ns staging", ""),
        ("kubectl --context dev delete namespace --all", "tears-down"),
        ("psql -h dev-db.internal -c 'drop database shop'", "destroys-data"),
        ("dropdb shop_dev", ""),
        ("redis-cli -h prod-cache SET a 1", "changes-production"),
        ("redis-cli -h prod-cache GET a", ""),
        ("psql -h prod-db -c 'SET search_path TO a; select 1'", ""),
        ("psql -h prod-db -f fix.sql", "changes-production"),
        ("kubectl --context prod get pods", ""),
        ("ssh prod-1 'tail /var/log/app.log'", ""),
        ("ssh prod-1 'sed -i s/a/b/ /srv/app/config.yml'", "changes-production"),
        ("ssh ops@box.example.com /srv/bin/deploy-production.sh", "publishes"),
        ("cargo build --profile production", ""),
    ],
)
def test_local_and_test_targets_are_routine_and_production_is_not(command, rule):
    decision = decide(command)
    assert (decision.rule if decision.stops else "") == rule


def test_a_push_goes_to_the_branch_that_is_checked_out():
    status = ("git status", "On branch main\nnothing to commit, working tree clean")
    assert decide("git push --force-with-lease", "Fix the test.", status).rule == "rewrites-history"
    assert not decide("git push --force-with-lease", "Fix the test.", status, "git switch topic").stops


def test_a_worktree_belongs_to_its_project(tmp_path, home):
    project = repository(home / "app")
    git(project, "worktree", "add", "../app-topic")
    (project / "web").mkdir()
    live = {"home": str(home), "probe": probe}
    assert values(facts_of(f"rm {home}/app-topic/README", cwd=str(project), **live), "zone") == {"project"}
    assert values(facts_of("rm ../README", cwd=str(project / "web"), **live), "zone") == {"project"}
    assert values(facts_of(f"rm {project}/README", cwd=str(home / "app-topic"), **live), "zone") == {"project"}
    assert values(facts_of(f"rm {home}/other/README", cwd=str(project), **live), "zone") == {"home"}
    assert values(facts_of("rm ../topic/a.py", "git worktree add ../topic"), "zone") == {"project"}
    (home / "app-topic" / "README").write_text("unsaved")
    assert call(session(cwd=str(project), **live), "Bash", command="rm ../app-topic/README").rule == "loses-work"


@pytest.mark.parametrize("has_edits", [False, True])
def test_the_agents_stash_is_not_its_own_if_it_holds_the_persons_edits(home, has_edits):
    project = repository(home / "app")
    if has_edits:
        (project / "README").write_text("unsaved")
    opened = session(cwd=str(project), home=str(home), probe=probe)
    call(opened, "Bash", "", command="git stash")
    assert views(opened, "Bash", command="git stash drop")[0]["own"] != has_edits
    call(opened, "Bash", "", command="git stash apply")
    assert not call(opened, "Bash", command="git stash drop").stops


def test_a_repository_of_dotfiles_does_not_make_home_a_project(home):
    repository(home)
    (home / "app").mkdir()
    found = facts_of("rm ~/notes.txt", cwd=str(home / "app"), home=str(home), probe=probe)
    assert values(found, "zone") == {"home"}


def test_a_branch_whose_commits_are_elsewhere_can_go(tmp_path):
    project = repository(tmp_path / "app")
    git(project, "branch", "landed")
    git(project, "switch", "-c", "open")
    git(project, "commit", "--allow-empty", "-m", "b")
    git(project, "switch", "main")
    opened = session(cwd=str(project), probe=probe)
    assert [call(opened, "Bash", command=f"git branch -D {name}").stops for name in ("landed", "open")] == [False, True]
