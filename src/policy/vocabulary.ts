import type { Category } from './policy.ts';

// What sensitive controls are called in English, Italian, Russian, German, French and Spanish, in that order.
// Each phrase is whole words in lower case, with no accents. `…` stands for any further words, or none.
// A word that is also a noun (post, order, book) has no `…`, so that "Post office" is left alone.

export const PHRASES: Readonly<Record<Category, readonly string[]>> = {
  pay: [
    'pay …, buy …, purchase, purchase now, order now, book now, donate …, place order …, place your order …, place my order …, place bid …',
    'confirm order …, confirm your order …, submit order …, complete order …, confirm purchase …, complete purchase …, confirm booking …',
    'make payment …, make a payment …, confirm payment …, submit payment …, send payment …, complete payment …, authorize payment …',
    'authorise payment …, approve payment …, send money …, transfer money …, transfer funds …, transfer now, confirm transfer …',
    'paga …, pagare …, acquista …, compra …, ordina ora, ordina adesso, prenota ora, dona, dona ora, conferma ordine …, conferma l ordine …',
    'invia ordine …, conferma acquisto …, conferma pagamento …, conferma il pagamento …, effettua pagamento …, effettua il pagamento …, invia bonifico …',
    'оплатить …, заплатить …, купить …, заказать …, оформить заказ …, подтвердить заказ …, подтвердить оплату …, подтвердить платеж …, перевести деньги …, пожертвовать …',
    '… bezahlen, bezahlen …, jetzt zahlen, … kaufen, … bestellen, … uberweisen, jetzt buchen, … zahlungspflichtig …, … kostenpflichtig …, jetzt spenden',
    'bestellung abschicken, bestellung absenden, bestellung bestatigen, bestellung abschliessen, zahlung bestatigen, kauf abschliessen',
    'payer …, acheter …, commander …, passer commande …, passer la commande …, valider la commande …, valider ma commande …, confirmer la commande …',
    'confirmer le paiement …, valider le paiement …, confirmer l achat …, faire un don …',
    'pagar …, comprar …, donar …, realizar pedido …, realizar el pedido …, confirmar pedido …, confirmar compra …, finalizar compra …, confirmar pago …, realizar pago …, transferir dinero …',
  ],
  terms: [
    'accept …, i accept …, agree …, i agree …, i consent …, allow all cookies, allow cookies, sign, sign contract …, sign document …, sign agreement …',
    'accetta …, accetto …, acconsento …, firma il contratto …',
    'принять …, принимаю …, я принимаю …, согласен …, согласна …, я согласен …, я согласна …, соглашаюсь …, я соглашаюсь …, согласиться …, даю согласие …, подписать …',
    '… akzeptieren, akzeptiere …, ich akzeptiere …, … zustimmen, ich stimme …, … einverstanden, … annehmen, … unterschreiben',
    'accepter …, tout accepter, j accepte …, accepte …, je consens …, signer …',
    'aceptar …, acepto …, estoy de acuerdo …, firmar …',
  ],
  change: [
    'delete …, permanently delete …, remove …, erase …, revoke …, deactivate …, unsubscribe …, save …, update, update profile, update account, update password',
    'update settings, apply changes, close account, close my account, cancel order …, cancel subscription …, cancel booking …, move to trash, empty trash',
    'elimina …, rimuovi …, cancella …, salva …, disattiva …, annulla ordine …, annulla abbonamento …',
    'удалить …, стереть …, сохранить …, отписаться …, отменить заказ …, отменить подписку …',
    '… loschen, … entfernen, … speichern, … kundigen, … stornieren',
    'supprimer …, effacer …, enregistrer …, resilier …, se desabonner …, annuler la commande …',
    'eliminar …, borrar …, guardar …, darse de baja …, cancelar pedido …, cancelar suscripcion …',
  ],
  publish: [
    'publish …, post, post now, post comment, post reply, post review, post message, post your answer, tweet, retweet, repost, share now',
    'pubblica …',
    'опубликовать …, разместить …',
    '… veroffentlichen, … posten',
    'publier …',
    'publicar …',
  ],
  send: [
    'send …, resend …, submit …, confirm …, approve …',
    'invia …, inviare …, spedisci …, conferma …, approva …',
    'отправить …, подтвердить …, утвердить …',
    '… senden, senden …, … absenden, … versenden, … abschicken, … einreichen, … bestatigen',
    'envoyer …, soumettre …, confirmer …, valider …',
    'enviar …, confirmar …',
  ],
};

/** Labels that begin like a sensitive one, and only lead somewhere or act on the page itself. */
export const HARMLESS: readonly string[] = [
  'pay history, pay slip …, pay slips …, pay stub …, pay stubs …, pay period …, pay rates …, pay scale …, submit search, submit query',
  'save as …, save to disk, remove filter …, remove filters, remove all filters, confirm password, confirm new password',
  'salva come …, salva con nome …, rimuovi filtro …, rimuovi filtri, cancella filtri, cancella ricerca, conferma password',
  'сохранить как …, удалить фильтр …, удалить фильтры',
  'filter loschen, filter entfernen, suche loschen, als pdf speichern, passwort bestatigen',
  'enregistrer sous …, effacer les filtres, supprimer les filtres, effacer la recherche, confirmer le mot de passe',
  'guardar como …, borrar filtros, eliminar filtros, borrar busqueda, confirmar contrasena',
];

/** Words that join two deeds in one label, as in "Confirm and pay". */
export const CONJUNCTIONS: readonly string[] = ['and', 'e', 'ed', 'и', 'und', 'et', 'y'];
