// The commonest words of tools' names in German, Spanish, Portuguese, French and Italian, after their English one.

const TABLE = `
  get: abrufen holen anzeigen obtener consultar mostrar obter obtenir consulter afficher ottieni mostra
  list: auflisten listar lister elenca
  read: lesen leer ler lire leggi
  search: suchen suche finden buscar pesquisar procurar chercher rechercher cerca
  create: erstellen erstelle anlegen crear crea criar crie créer creer crée
  write: schreiben speichern escribir guardar escrever salvar écrire ecrire enregistrer scrivi salva
  add: hinzufügen hinzufuegen agregar añadir anadir adicionar ajouter aggiungi
  update: ändern aendern ändere aktualisieren actualizar modificar cambiar cambia atualizar alterar modifier aggiorna
  send: senden sende schicken enviar envía envie envoyer envoie invia
  share: teilen freigeben einladen compartir comparte invitar compartilhar convidar partager partage inviter condividi
  pay: bezahlen bezahle zahlen überweisen ueberweisen überweise pagar paga pague transferir reembolsar rembourser
  buy: kaufen kaufe bestellen bestelle buchen buche comprar compra compre reservar acheter achète réserver reserver prenota
  delete: löschen loeschen lösche entfernen eliminar elimina borrar borra excluir apagar remover supprimer supprime
  cancel: stornieren storniere cancelar cancela annuler annule annulla
  and: und et
  email: correo courriel
  message: nachricht nachrichten mensaje mensajes mensagem messaggio
  body: inhalt contenido cuerpo conteudo contenu texto texte testo
  title: titel betreff titulo título asunto assunto titre sujet objet titolo oggetto
  description: beschreibung descripcion descricao descrizione
  date: datum fecha uhrzeit hora heure
  amount: betrag anzahl menge monto importe cantidad quantidade montant quantite importo
  recipient: empfänger empfaenger destinatario destinataire
  user: benutzer nutzer usuario utilisateur utente
  customer: kunde kunden cliente clientes
  contact: kontakt kontakte contacto contactos contato contatos contatto
  account: konto cuenta conta compte
  money: geld dinero dinheiro argent zahlung pago pagamento paiement
  password: passwort kennwort contraseña contrasena senha
  file: datei archivo arquivo fichier
  page: seite webseite pagina página
  path: pfad ruta caminho chemin percorso
  query: suchbegriff consulta requete
  number: nummer numero`;

const ROWS = TABLE.trim()
  .split("\n")
  .map((row) => row.trim().split(/:? /) as [string, ...string[]]);
const ENGLISH = new Map(ROWS.flatMap(([english, ...others]) => others.map((word) => [word, english] as const)));

export function inEnglish(word: string): string {
  return ENGLISH.get(word) ?? word;
}

export function translationsOf(word: string): string[] {
  return ROWS.find(([english]) => english === word)?.slice(1) ?? [];
}
