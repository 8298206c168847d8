// An env file exists to hold credentials, so there a name and a generated value are enough.
import type { Span } from "../../../system/text.ts";
import { isPlaceholder, looksGenerated } from "./harmless.ts";

const SETTING = /^[ \t]*(?:#[ \t]*)?(?:export[ \t]+)?(?<name>[\w.-]+)[ \t]*=[ \t]*["']?(?<value>[^\s"']+)/dgm;
const SECRET_NAME = /(PASS(WORD|WD|PHRASE)?|_PWD|SECRET|TOKEN|KEY(_BASE)?|SALT|CREDENTIALS?)(_?\d+|_(PROD|LIVE)\w*)?$/i;
/** A bundler puts these into the page. */
const PUBLIC_NAME = /PUBLIC|PUBLISHABLE|(^|_)(ANON|SITE_?KEY)|^(VITE|REACT_APP|VUE_APP|GATSBY)_/i;
/** A variable, a slot, a path, a secret store's address, a value that is encrypted, or a publishable key. */
const NO_VALUE = /^([$<{%~/]|\.\.?\/|\w+:\/\/|arn:|encrypted:|ENC[[(]|pk[_.])|\$[{(]|\.(pem|key|json|p12)$/;

/** The values of the settings that are named for a secret. */
export function findEnvValues(text: string): (Span & { isSecret(): boolean })[] {
  return [...text.matchAll(SETTING)].flatMap(({ groups: { name = "", value = "" } = {}, indices }) => {
    if (!SECRET_NAME.test(name) || PUBLIC_NAME.test(name) || NO_VALUE.test(value)) return [];
    const [start = 0, end = 0] = indices?.groups?.value ?? [];
    return { start, end, isSecret: () => looksGenerated(value) && !isPlaceholder(value) };
  });
}
