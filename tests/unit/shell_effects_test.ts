import assert from "node:assert/strict";
import { mayOutlast, onlyReads } from "../../src/parse/shell/effects.ts";

const lines = (text) => text.raw[0].trim().split("\n").map((line) => line.trim());

const READS = [
  ...lines`
    ls -la ~/src *.ts
    cd src && cat a.ts | head -20; wc -l b.ts 2>/dev/null || true
    grep -rn "a\|b > c" --include='*.ts' . 2>&1 | sort -rn | uniq -c
    rg --pretty 'rm -rf; $(x)' src/*.ts
    find . \( -name '*.py' -o -name "*.go" \) -print
    sed -n '10,20p;$p' a.ts
    sed -n '/^class/,+5p' a.py
    git -C api --no-pager log --oneline HEAD~3..HEAD -- src
    git diff --stat && git status --short && git show HEAD:a.ts && git blame -L1,5 a.ts
    git grep -n TODO
    git branch -vv; git stash list; git remote -v
  `,
  "ls\ncat a\n",
];

const MAY_WRITE = [
  ...lines`
    npm test
    ./ls
    constructor
    PATH=. ls
    ls > out
    ls >/dev/null.txt
    ls 2>&1>out
    cat a | tee b
    ls; rm a
    ls & rm a
    cat $(rm a)
    cat "$(rm a)"
    cat <(rm a)
    echo "a\\"; rm a; echo "b"
    echo \'; rm a; echo \'
    find . -delete
    find . -del'ete'
    find . -name a -exec rm {} +
    find . -fprintf out %p
    find . {-delete,}
    find *
    rg --pre ./x a
    rg -e -- --pre=./x
    fd -Hx rm
    sort -uo a a
    sort --out=a a
    uniq a b
    tree -o a
    printf -v PATH .
    sed -i 1d a
    sed -n 1p a -i
    sed -n '1w out' a
    sed -n '1p;1e rm a' a
    sed -n
    git diff --output=a
    git log --ext-diff
    git grep -nOrm a
    git -c core.pager=x log
    git branch new
    git branch -D old
    git tag v1
    git stash
    git stash show --output=a
    git config user.name x
    git checkout .
    git
  `,
  "ls\nrm a",
  'echo "`rm a`"',
];

Deno.test("onlyReads holds for lines that provably only read", () => {
  assert.deepEqual(READS.filter((line) => !onlyReads(line, "bash")), []);
  assert.deepEqual(MAY_WRITE.filter((line) => onlyReads(line, "bash")), []);
});

Deno.test("onlyReads reads PowerShell by its own quoting", () => {
  const reads = lines`
    Get-Content src\a.ts | Select-String 'a;b' 2>$null
    git status; dir "C:\My Files"
  `;
  const mayWrite = lines`
    echo a\; Remove-Item b
    Get-Content a | Set-Content b
    gci | Sort-Object { rm $_ }
    echo 'a’; rm b; echo ‘c'
    rg 'a'--pre=x
    git diff @options
  `;
  assert.deepEqual([...reads, ...mayWrite].filter((line) => onlyReads(line, "powershell")), reads);
});

Deno.test("mayOutlast sees what a line leaves running, and not what it quotes", () => {
  const outlast = [
    ...lines`
      npm run dev &
      a & wait; b &
      a & b & wait $!
      pkill serve; kill $OLD; serve &
      serve & kill -0 $!
      (sleep 5; touch a)& echo started
      serve "a b" >log 2>&1 &
      /usr/bin/nohup ./watch
      sudo setsid -f ./watch
      coproc ./watch
      tmux -L x new -d -s dev 'npm start'
      screen -dmS dev npm start
      docker compose up -d
      bash -lc 'npm start &'
      Start-Job { npm start }
    `,
    "cat > a <<EOF &\ntext\nEOF",
    "cat > a <<'EOF'\nit's\nEOF\n./a & echo 'b'",
    "sh <<EOF\n./watch &\nEOF",
  ];
  const end = [
    ...lines`
      make && make test 2>&1 |& tee log &>/dev/null
      echo a >&2
      make a & make b & wait
      serve & PID=$!; curl localhost; kill -9 "$PID"
      a & A=$!; b & kill $A %2
      serve & sleep 1; pkill -f serve
      curl 'https://example.com/?a&b' "c & d" e\&f
      git commit -m "Use nohup" # and & more
      cat nohup.out
      echo $((6 & 3))
      tmux ls; docker run --rm a; ls -d b
      & "C:\a.exe"; $b = & git status
    `,
    "cat > a.c <<-'EOF'\nint b = c & d;\n\tEOF\nmake",
  ];
  assert.deepEqual([...outlast, ...end].filter(mayOutlast), outlast);
});
