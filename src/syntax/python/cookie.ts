// Python decodes a file as its first lines say. Some codecs turn harmless ASCII into other code: in UTF-7, `+AGU-val`.
const COOKIE = /^(?:[ \t\f]*(?:#[^\r\n]*?)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)/;
/** Codecs in which ASCII stands for itself, without their hyphens and underscores. */
const KEEPS_ASCII =
  /^(utf8|u8$|(us)?ascii|latin|l\d+$|(iso)?8859|isolatin|(cp|windows)(125\d|437|7\d\d|85\d|86\d|874|9\d\d|65001)$|koi8|mac|gb|big5|euc|s(hift)?jis|tis620)/;

/** The codec that a file names, where Python would read other code in it than Aegis does. */
export function foreignCodec(text: string): string | undefined {
  const codec = COOKIE.exec(text)?.[1];
  return codec && !KEEPS_ASCII.test(codec.toLowerCase().replace(/[-_]/g, "")) ? codec : undefined;
}
