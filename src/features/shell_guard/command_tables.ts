// The commands of other people's tools that a guard stops, one table for each. Every hook reads the programs' names,
// so the rows are plain text. `families/rows.ts` matches them.

interface Conditions {
  /** Options that take a value which could be mistaken for a subcommand. Each list has spaces between its items. */
  valued?: string;
  /** One of these options must be there. */
  needs?: string;
  /** With one of these it is a preview, or only a part goes. */
  unless?: string;
  /** One of these options must have a value that starts as the regex says, in any case. */
  value?: [options: string, start: string];
}

/** `operands` is a regex for whole operands in a row. With `^` or `$` they must be the first or the last. */
export type CommandRow = [programs: string, operands: string, conditions?: Conditions];

const TERRAFORM = "terraform tofu terragrunt";
const KUBECTL = {
  valued: "-n --namespace --context --kubeconfig --cluster --user --as -s --server -l --selector -f -o --timeout " +
    "--grace-period --request-timeout --token --field-selector --output",
};
const AWS = { valued: "--profile --region --endpoint-url --output --exclude --include" };
const DOCKER = { valued: "-H --host -c --context --config --filter" };
const RECURSIVE = { needs: "-r -R --recursive" };

export const DESTROYERS: CommandRow[] = [
  [TERRAFORM, "^(run-all |run )?destroy"],
  [TERRAFORM, "^(run-all |run )?apply", { needs: "-destroy --destroy" }],
  [TERRAFORM, "^workspace delete", { needs: "-force --force" }],
  ["pulumi", "^(destroy|down|dn)", { valued: "-C --cwd -s --stack", unless: "--preview-only" }],
  ["pulumi", "^stack rm", { needs: "-f --force" }],
  ["cdk cdktf azd", "^(destroy|down)", { valued: "--profile -a --app -c --context -e" }],
  ["serverless sls sst", "^remove", { valued: "--stage -s" }],
  ["sam amplify", "^(delete|env remove)"],
  ["ampx", "^sandbox delete"],
  ["eb", "^terminate"],
  ["eksctl kops", "^delete cluster"],
  [
    "kubectl oc",
    String
      .raw`^delete (\S+,)?(ns|namespaces?|projects?|pvc?|persistentvolume(claim)?s?|crds?|customresourcedefinitions?)([/,]\S*)?`,
    KUBECTL,
  ],
  ["kubectl oc", String.raw`^delete (\S+,)?(all|statefulsets?|sts)(,\S*)?`, { ...KUBECTL, needs: "--all" }],
  ["helm", "^(uninstall|delete|del|un)", { valued: "-n --namespace --kube-context --kubeconfig" }],
  ["helmfile", "^(destroy|delete)", { valued: "-e --environment -f --file" }],
  ["aws", "^s3 rm s3://[^/ ]+/?$", { ...AWS, needs: "--recursive", unless: "--include" }],
  ["aws", String.raw`^s3 rb s3:\S+$`, { ...AWS, needs: "--force" }],
  [
    "aws",
    String
      .raw`^\S+ delete-(db-(instance|cluster)(-snapshot)?|db-snapshot|table|cluster|stack(-set)?|volume|snapshot|file-system|(cache|serverless)-(cluster|cache)|replication-group|(elasticsearch-)?domain|user-pool|backup-vault|vault|hosted-zone|app|application|keyspace|database|stream)`,
    AWS,
  ],
  ["aws", "^(ec2 terminate-instances|elasticbeanstalk terminate-environment|kms schedule-key-deletion)", AWS],
  ["aws", "^(organizations close-account|lightsail delete-(instance|disk|relational-database))", AWS],
  ["aws", "^ecr delete-repository", { ...AWS, needs: "--force" }],
  ["aws", "^secretsmanager delete-secret", { ...AWS, needs: "--force-delete-without-recovery" }],
  ["gsutil gcloud", String.raw`rm (\S+ )*gs://[^/ ]+(/\**)?`, RECURSIVE],
  ["gsutil gcloud", String.raw`rm (\S+ )*gs://[^/ ]+/\*\*`],
  [
    "gcloud",
    "(projects|instances|databases|clusters|disks|snapshots|backups|tables|deployments|repositories|secrets|run services) delete",
  ],
  ["bq", "^rm", { valued: "--project_id --location" }],
  [
    "az",
    "(^group|^vm|^aks|^acr|^disk|^webapp|^functionapp|^containerapp|^keyvault|^redis|^cosmosdb|(flexible-)?server|db|database|storage (account|container|share)) (delete|purge)",
    { valued: "--subscription -n --name -g --resource-group" },
  ],
  ["doctl", "(droplet|databases?|db|volume|cluster|apps?|projects|registry) (delete|rm|del|d)"],
  ["hcloud", "^(server|volume) delete"],
  ["heroku", "^((apps:)?(destroy|delete)|pg:reset|addons:(destroy|remove))"],
  ["fly flyctl", "^((apps?|volumes?|vol|mpg|redis|storage|orgs) (destroy|delete|remove|rm)|destroy)"],
  ["vercel", "^(projects? (rm|remove)|rm|remove)", { unless: "--safe -s" }],
  ["netlify ntl", "^sites:delete"],
  ["railway", "^(delete|(environment|volume|project) (delete|rm|remove))"],
  ["wrangler", "^(delete|(d1|kv[ :]namespace|r2 bucket|pages project|vectorize) delete)"],
  ["firebase", "^(database:remove /|apphosting:backends:delete|firestore:databases:delete|hosting:sites:delete)"],
  ["firebase", "^firestore:delete", { needs: "--all-collections -r --recursive" }],
  ["supabase neonctl neon", "^(projects|databases) delete"],
  ["pscale", "^(database|db) (delete|rm)"],
  ["turso", "^(db|group) destroy"],
  ["atlas", "^(clusters?|projects?) (delete|rm)"],
  ["rclone", "^purge [^/ ]+:[^/ ]*/?$", { unless: "-n" }],
  ["gh glab", "^repo delete"],
  ["gh", "^api /?repos/[^/ ]+/[^/ ]+$", { valued: "-X --method -H --header", value: ["-X --method", "DELETE"] }],
  ["docker podman nerdctl", "^system prune", { ...DOCKER, needs: "--volumes" }],
  ["docker podman nerdctl", "^(volume (prune|rm|remove)|system reset)", DOCKER],
];

/** They are spared where the line names a test environment. */
export const DATABASE_WIPES: CommandRow[] = [
  ["dropdb", String.raw`\S+`],
  ["mysqladmin mariadb-admin", "drop"],
  ["prisma", "migrate reset"],
  ["prisma", "db push", { needs: "--force-reset --accept-data-loss" }],
  ["rails rake", String.raw`db:(drop|reset|purge|migrate:reset|schema:load|truncate_all|seed:replant)(:\w+)?`, {
    unless: "-n -T -D",
  }],
  ["artisan sail ace", "^(artisan )?(migrat(e|ion):(fresh|refresh|reset)|db:(wipe|truncate))", {
    unless: "--step --pretend",
  }],
  ["console symfony", "(doctrine:(database|schema):drop|d:[ds]:d)", { needs: "-f --force" }],
  ["manage.py django-admin", "^(flush|reset_db|reset_schema)", { valued: "--settings" }],
  ["manage.py django-admin", String.raw`^migrate \S+ zero`, { valued: "--settings", unless: "--fake --plan" }],
  ["alembic flask", "downgrade base", { unless: "--sql" }],
  ["supabase", "db reset"],
  ["mix", String.raw`(ecto|ash|ash_postgres)\.(drop|reset),?`],
  ["mix", String.raw`ecto\.rollback`, { needs: "--all" }],
  ["dotnet dotnet-ef", "database (drop|update 0)"],
  ["typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm", "(schema:(drop|fresh)|migration:fresh)", {
    unless: "--dump",
  }],
  ["sequelize sequelize-cli", "db:(drop|migrate:undo:all)"],
  ["knex", "migrate:rollback", { needs: "--all" }],
  ["drizzle-kit", "push", { needs: "--force" }],
  ["flyway", "clean"],
  ["mvn mvnw gradle gradlew", String.raw`(flyway:clean|liquibase:dropAll|\S*flywayClean)`],
  ["liquibase", "(drop-all|dropAll)"],
  ["diesel sqlx cargo", "^(sqlx )?(database|db) (drop|reset)"],
  ["diesel", "migration (revert|redo)", { needs: "-a --all" }],
  ["sea-orm-cli", "migrate (fresh|refresh|reset)"],
  ["migrate", "(drop|down$)", { valued: "-path -database -source" }],
  ["goose", "(reset|down-to 0)$"],
  ["dbmate", "drop"],
  ["atlas", "^schema clean"],
  ["wp", "^(db (drop|reset|clean)|site empty)"],
  ["drush", "(sql[:-]drop|site[:-]install|si)"],
];

/** They are stopped only where an operand is a disk. */
export const DISK_WIPES: CommandRow[] = [
  ["mke2fs mkswap mkntfs mkdosfs newfs blkdiscard shred pvcreate pvremove", String.raw`\S+`],
  ["wipefs", String.raw`\S+`, { needs: "-a --all -o --offset", unless: "-n --no-act" }],
  ["sgdisk", String.raw`\S+`, { needs: "-Z -z --zap --zap-all -o --clear -d --delete" }],
  ["sfdisk", String.raw`\S+`, { needs: "--delete" }],
  ["parted", "(mklabel|mktable|rm)"],
  ["cryptsetup", "(luksFormat|erase|luksErase)"],
  ["nvme", "^(format|sanitize)"],
  ["diskutil", "^(erase(Disk|Volume)|(zero|random|partition)Disk|secureErase|reformat)"],
];

export const TOKEN_PRINTERS: CommandRow[] = [
  ["gh", "^auth token"],
  ["gh glab", "^auth status", { needs: "-t --show-token" }],
  ["gcloud", "auth (application-default )?print-(access|identity|refresh)-token"],
  ["gcloud", "secrets versions access", { unless: "--out-file" }],
  ["az", "^(account get-access-token|keyvault secret show|storage account (keys list|show-connection-string))"],
  ["aws", String.raw`^configure (export-credentials|get (\S+\.)?aws_(secret_access_key|session_token))`, AWS],
  ["aws", "^(sts (get-session-token|assume-role)|ecr(-public)? get-login-password|eks get-token)", AWS],
  ["aws", "^(secretsmanager get-secret-value|codeartifact get-authorization-token)", AWS],
  ["aws", "^ssm get-parameters?(-by-path)?", { ...AWS, needs: "--with-decryption" }],
  ["heroku", "^(auth:token|config|config:get|pg:credentials:url)"],
  ["railway", "^variables$", { unless: "--set" }],
  ["doppler", "^secrets( get| download|$)", { unless: "--only-names" }],
  ["dotenvx", "^get"],
  ["dotenv", "^(list|get)", { valued: "-f --file -e -q --quote" }],
  ["vault", "^kv get"],
  ["kubectl oc", String.raw`^get secrets?(/\S+)?`, {
    ...KUBECTL,
    value: ["-o --output", String.raw`(json|yaml)$|.*\.data\b`],
  }],
  ["fly flyctl turso hf", "^auth token"],
  ["oc", "^whoami", { needs: "-t --show-token" }],
  ["kubectl oc", "^config view", { ...KUBECTL, needs: "--raw --flatten" }],
  ["vault", "^print token"],
  ["op", "^read", { unless: "-o --out-file" }],
  ["security", "^find-(generic|internet)-password", { needs: "-w -g" }],
  ["secret-tool", "^lookup"],
  ["git", "^credential fill"],
];

/** The options by which a program is given a file to write whole. */
export const OUTPUT_OPTIONS = new Map([
  ["curl", "-o --output"],
  ["wget", "-O --output-document"],
  ["openssl", "-out -keyout"],
  ["sort", "-o --output"],
  ["gpg", "-o --output"],
  ["age", "-o --output"],
  ["sops", "--output"],
  ["op", "-o --out-file"],
  ["ssh-keygen", "-f"],
]);

/** Whether a table has a row for the invocation's program. */
export function isIn(table: CommandRow[]): (invocation: { program: string }) => boolean {
  return ({ program }) => program !== "" && table.some(([programs]) => ` ${programs} `.includes(` ${program} `));
}
