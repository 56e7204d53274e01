import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { keepCredential, signOut } from "../api/credential";
import { Button, Check, Field } from "../ui/controls";
import { submitted } from "../ui/dialog";
import { Problem } from "../ui/states";

interface LoginProps {
  /** Fails unless qis accepts the secret, or with null a caller who has none. */
  check(secret: string | null): Promise<{ name: string }>;
  /** Why the last credential no longer works. */
  refusal?: Error | null;
  /** Where to go afterwards. The default is the address that the user came for. */
  next?: string;
}

export function Login({ check, refusal, next }: LoginProps) {
  const [stay, setStay] = useState(false);
  const signIn = useMutation({
    mutationFn: async (pasted: string) => {
      const secret = pasted.replace(/^Bearer\s+/i, "");
      if (/[^ -~]/.test(secret)) throw new Error("That has a character that no key or token has. Copy it again.");
      const { name } = await check(secret);
      keepCredential(secret, name, stay);
      // A fresh page holds nothing that was read under another role.
      if (next) location.assign(next);
      else location.reload();
    },
  });
  // With no stale credential and no `next`, qis has just refused a caller without one.
  const anonymous = useQuery({ queryKey: ["anonymous"], queryFn: () => check(null), enabled: !!(refusal || next) });
  return (
    <main className="doorway">
      <form className="card login" onSubmit={submitted((text) => signIn.mutate(text("secret")))}>
        <img src="/assets/icon.svg" alt="" />
        <h1>Sign in to qis</h1>
        <Field label="Key or token" hint="An API key from your administrator, or a token from your organisation's login.">
          <input name="secret" type="password" autoComplete="current-password" required autoFocus />
        </Field>
        <Check label="Stay signed in on this computer" value={stay} onChange={setStay} />
        <Problem error={signIn.isIdle ? refusal : signIn.error} />
        <Button type="submit" kind="primary" disabled={signIn.isPending}>
          Sign in
        </Button>
        {anonymous.isSuccess && <Button onClick={signOut}>Go on without signing in</Button>}
      </form>
    </main>
  );
}
